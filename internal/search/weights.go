package search

// These were chosen on testdata/tuning.tsv and on requests for other public
// APIs. Accuracy is flat around each. Never choose one on testdata/heldout.tsv.

// fieldWeights are BM25F's weight and b for each field.
var fieldWeights = [fieldCount]struct{ weight, lengthPenalty float32 }{
	inName:        {2, 0.3},
	inTitle:       {2, 0.3},
	inPath:        {1, 0.3},
	inToolset:     {0.5, 0},
	inLead:        {1, 0.5},
	inDescription: {0.5, 0.6},
	inArgs:        {0.4, 0.4},
	inNotes:       {0.15, 0.5},
	inOutput:      {0.3, 0.5},
	// Not tuned: as the first sentence. Length does not count, since most tools may have no examples.
	inExamples: {1, 0},
}

// saturation is BM25's k1.
const saturation = 1.2

// fullMention is the weight from which a tool counts as fully having a term.
const fullMention = 2

// What a reading is worth beside the word itself.
const (
	sameWeight    = 0.9  // another spelling
	similarWeight = 0.75 // a synonym
	derivedWeight = 0.7  // a word of the same family
	guessWeight   = 0.6  // a guess at an unknown word
	looseWeight   = 0.6  // a hint
	ownTerm       = 0.85 // multiplies the last four when the API uses the word itself
	phraseShare   = 0.8  // for each word of a phrase
)

// What a word is worth for its place in the query.
const (
	verbWeight   = 0.9
	quotedWeight = 0.4
	decay        = 0.05
)

// The gain when the query covers the whole of a tool's name and title, or its path.
const (
	bestCover = 0.4
	meanCover = 0.4
	pathCover = 0.3
)

// What is left of the score of a tool of the wrong kind.
const (
	unaskedWrite  = 0.85 // the query has no verb
	wrongNumber   = 0.8
	otherWrite    = 0.7 // an update for a create, or the reverse
	oppositeWrite = 0.5 // a delete for another write, or the reverse
	verbOnly      = 0.6 // nothing but the verb matches
	writeForRead  = 0.5
	readForWrite  = 0.5
)

const (
	obsoletePrior = 0.7
	depthPenalty  = 0.03 // for each word of the path
	exactName     = 1e9  // the score of a tool whose name is the query
)
