package search

var fieldWeights = [fieldCount]struct{ weight, lengthPenalty float32 }{
	inName:        {2, 0.3},
	inTitle:       {2, 0.3},
	inPath:        {1, 0.3},
	inToolset:     {0.5, 0},
	inLead:        {1, 0.5},
	inDescription: {0.4, 0.6},
	inArgs:        {0.4, 0.4},
}

const exactName = 1e9

var (
	saturation    float32 = 1.5
	dfScale       float32 = 2
	dfFloor       float32 = 1
	idfPower      float32 = 1
	sameWeight    float32 = 0.9
	similarWeight float32 = 0.6
	looseWeight   float32 = 0.45
	guessWeight   float32 = 0.6
	synRarity     float32 = 0.4
	phraseShare   float32 = 0.65
	verbWeight    float32 = 0.8
	decay         float32 = 0.05
	bestCover     float32 = 0.4
	meanCover     float32 = 0.4
	resourceCover float32 = 0.2
	pairBonus     float32 = 0.1
	obsoletePrior float32 = 0.7
	depthPenalty  float32 = 0.03
	unaskedWrite  float32 = 0.85
	writeForRead  float32 = 0.5
	readForWrite  float32 = 0.55
	oppositeWrite float32 = 0.5
	otherWrite    float32 = 0.75
	wrongNumber   float32 = 0.85
)
