package search

import (
	"cmp"
	"slices"
)

// A match is the evidence for one tool.
type match struct {
	text      float32
	onSubject bool  // more than the verb matched
	cover     cover // how much of the tool the query accounts for
}

// Search returns the positions of up to limit tools that match query, best
// first. It passes over a tool for which visible, if not nil, is false.
func (x *Index) Search(query string, limit int, visible func(i int) bool) []int {
	query = query[:min(len(query), maxQueryBytes)]
	q := x.parse(query)
	matches := x.match(q)

	named := x.byName[nameKey(query)]

	type hit struct {
		tool  int
		score float32
	}
	var best []hit
	for i, m := range matches {
		p := &x.tools[i]
		name, title := m.cover[inName], m.cover[inTitle]
		score := m.text * p.prior * q.fit(p) * (1 + bestCover*max(name, title) + meanCover*(name+title)/2 +
			pathCover*m.cover[inPath])
		if !m.onSubject {
			score *= verbOnly
		}
		if slices.Contains(named, i) {
			score = exactName
		}
		if score == 0 || limit <= 0 || len(best) == limit && score <= best[limit-1].score {
			continue
		}
		// Of two equal tools the earlier stays ahead.
		at, _ := slices.BinarySearchFunc(best, score, func(h hit, score float32) int {
			return cmp.Or(cmp.Compare(score, h.score), -1)
		})
		if at < limit && (visible == nil || visible(i)) {
			best = slices.Insert(best, at, hit{i, score})
			best = best[:min(len(best), limit)]
		}
	}
	tools := make([]int, len(best))
	for i, h := range best {
		tools[i] = h.tool
	}
	return tools
}

// match gathers each tool's evidence. A word of the query counts once, by its
// best reading, however many of its synonyms a tool has.
func (x *Index) match(q *query) []match {
	matches := make([]match, len(x.tools))
	best := make([]float32, len(x.tools))
	seen := 0
	for i, word := range q.words {
		emphasis := 1 / (1 + decay*float32(seen)) // the subject comes first, its circumstances later
		if !filler[word] {
			seen++
		}
		if i == q.verb {
			emphasis *= verbWeight
		}
		if i > q.valuesFrom {
			emphasis *= quotedWeight
		}
		clear(best)
		for _, r := range q.readings {
			if !slices.Contains(r.at, i) {
				continue
			}
			worth := r.weight * r.rarity
			if len(r.at) > 1 {
				worth *= phraseShare
			}
			isSubject := r.at[0] != q.verb && !plainVerbs[r.terms[0].stem]
			r.each(func(tool int32, strength float32) {
				best[tool] = max(best[tool], worth*strength)
				matches[tool].onSubject = matches[tool].onSubject || isSubject && strength > 0
			})
		}
		for tool, score := range best {
			matches[tool].text += emphasis * score
		}
	}

	covered := map[*term]float32{}
	var order []*term // a map's order would make sums differ in their last bit
	for _, r := range q.readings {
		for _, t := range r.terms {
			if covered[t] == 0 {
				order = append(order, t)
			}
			covered[t] = max(covered[t], r.weight/float32(1+(len(r.terms)-1)/2))
		}
	}
	for _, t := range order {
		weight := covered[t]
		for _, p := range t.postings {
			for field, share := range p.share {
				matches[p.tool].cover[field] += weight * share
			}
		}
	}
	return matches
}

// each visits the tools that have all of the reading's terms.
func (r reading) each(visit func(tool int32, strength float32)) {
	for _, p := range r.terms[0].postings {
		strength := p.strength
		for _, t := range r.terms[1:] {
			other := t.find(int(p.tool))
			if other == nil {
				strength = 0
				break
			}
			strength = min(strength, other.strength)
		}
		visit(p.tool, strength)
	}
}
