package result

import (
	"hash/fnv"
	"iter"
)

// A mark is a hash short enough for a token. Zero stands for none.
type mark = int

// hash is the same in every process. Its bits are mixed, so that sums of hashes do not collide either.
func hash(data []byte) uint64 {
	f := fnv.New64a()
	f.Write(data)
	h := f.Sum64()
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return h ^ h>>31
}

// markOf keeps 28 bits, which take four bytes in a token.
func markOf(h uint64) mark { return max(mark(h>>36), 1) }

// A sequence yields a hash for each item of a list, or line of a text, by which it is known in a later reply.
type sequence = iter.Seq[uint64]

// A place lies between two items of a sequence, and can be found again after the sequence has changed.
type place struct {
	id    int  // how the items were hashed: see identify
	index int  // how many items come before it
	shown mark // of those items, in any order
	// last and next are the marks of the items on either side. Each is zero if there is no such
	// item, or if another item has the same mark.
	last, next mark
}

// placeAt returns the place after index items.
func placeAt(items sequence, index int) place {
	p := place{index: index}
	var sum uint64
	i := 0
	for h := range items {
		if i == index {
			p.next = markOf(h)
			break
		}
		sum, p.last = sum+h, markOf(h)
		i++
	}
	p.shown = markOf(sum)
	last, next := p.neighbours(items)
	if last < 0 {
		p.last = 0
	}
	if next < 0 {
		p.next = 0
	}
	return p
}

// neighbours returns the index of the one item that has each of p's marks, or -1 if none or several have it.
func (p place) neighbours(items sequence) (last, next int) {
	found, count := [2]int{}, [2]int{}
	i := 0
	for h := range items {
		for side, m := range [2]mark{p.last, p.next} {
			if markOf(h) == m {
				found[side] = i
				count[side]++
			}
		}
		i++
	}
	for side := range found {
		if count[side] != 1 {
			found[side] = -1
		}
	}
	return found[0], found[1]
}

// find returns how many items now come before p. exact says that they are the same items that came before it
// when p was made. If they are not, an item that the model has not seen may be among them. ok is false if p
// cannot be found.
func (p place) find(items sequence) (index int, exact, ok bool) {
	var sum uint64
	for h := range items {
		if index == p.index {
			break
		}
		sum += h
		index++
	}
	if index == p.index && markOf(sum) == p.shown {
		return index, true, true
	}

	// An item that was edited may have moved far ahead, and to follow it would skip all that lies between. So the
	// place moves ahead only if neither neighbour has gone, and the two are still in order.
	last, next := p.neighbours(items)
	switch {
	case last >= 0 && next >= 0:
		return last + 1, false, last < next
	case last >= 0:
		return last + 1, false, p.next == 0 || last < p.index
	case next >= 0:
		return next, false, p.last == 0 || next <= p.index
	}
	return 0, false, false
}

// isNext reports whether the item at index is the one that followed p, as far as p can tell.
func (p place) isNext(items sequence, index int) bool {
	i := 0
	for h := range items {
		if i == index {
			return p.next == 0 || markOf(h) == p.next
		}
		i++
	}
	return false
}
