package index

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A search goes through the entries in growing chunks, so that a common word costs no more than its page.
const (
	firstChunk  = 2048
	chunkGrowth = 8
	// minChecked and maxChecked bound the rows that are read at once.
	minChecked, maxChecked = 16, 512
)

// word is one word of a filter's text.
type word struct {
	text string
	// inSection and inAuthor say which sections and authors have the word, so that their changes need no terms.
	inSection, inAuthor []bool
}

func (s *selection) wordsOf(text string) (words []word) {
	texts := strings.Fields(strings.ToLower(text))
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		w := word{text: text, inSection: make([]bool, len(s.sections)), inAuthor: make([]bool, len(s.authors))}
		has := remember(func(name string) bool { return hasWord(strings.ToLower(name), text) })
		for id, area := range s.area {
			section := &s.sections[id]
			w.inSection[id] = area != hidden &&
				(has(section.namespace) || has(section.kind.Kind) || has(s.clusterOf(section, int(area))))
		}
		for id, a := range s.authors {
			w.inAuthor[id] = hasWord(a.text(), text)
		}
		words = append(words, w)
	}
	return words
}

// isPlainIn reports whether a change has the word outside its row.
func (w word) isPlainIn(e entry) bool { return w.inSection[e.section] || w.inAuthor[e.author] }

// search is first for a filter with words.
func (s *selection) search(entries []entry, limit int) (found []entry, _ error) {
	for size := firstChunk; len(entries) > 0 && len(found) < limit; size *= chunkGrowth {
		chunk := entries[:min(size, len(entries))]
		entries = entries[len(chunk):]
		candidates, err := s.candidatesIn(chunk)
		for err == nil && len(candidates) > 0 && len(found) < limit {
			count := min(max(limit-len(found), minChecked), maxChecked, len(candidates))
			found, err = s.appendChecked(found, candidates[:count])
			candidates = candidates[count:]
		}
		if err != nil {
			return nil, err
		}
	}
	return found[:min(limit, len(found))], nil
}

// candidatesIn returns the entries that match, and that have the terms of every word.
func (s *selection) candidatesIn(chunk []entry) (candidates []entry, _ error) {
	// hits has a set for each word. The empty set stands for a word that has not been looked up.
	hits := make([]idSet, len(s.words))
	first, last := chunk[0].commit, chunk[0].id
	for i := range chunk {
		first, last = min(first, chunk[i].commit), max(last, chunk[i].id)
	}
entries:
	for i := range chunk {
		e := &chunk[i]
		if !s.matches(e) {
			continue
		}
		for at := range s.words {
			w := &s.words[at]
			if w.isPlainIn(*e) {
				continue
			}
			if hits[at].members == nil {
				var err error
				if hits[at], err = s.findTerms(w.text, first, last); err != nil {
					return nil, err
				}
			}
			if !hits[at].has(e.id) && !hits[at].has(e.commit) {
				continue entries
			}
		}
		candidates = append(candidates, *e)
	}
	return candidates, nil
}

// idSet is a set of the ids in a range.
type idSet struct {
	first   int32
	members []bool
}

func (s idSet) has(id int32) bool { return s.members[id-s.first] }

// findTerms returns the changes in a range of ids that have a word's terms.
func (s *selection) findTerms(text string, first, last int32) (idSet, error) {
	set := idSet{first: first, members: make([]bool, last-first+1)}
	// One value is far quicker to fetch than a row for each id.
	var list string
	query := sqlOf(`SELECT coalesce(group_concat(rowid, ' '), '') FROM terms
		WHERE terms MATCH ? AND rowid BETWEEN ? AND ?`, matchOf(text), first, last)
	return set, query.each(s.tx, func() error {
		for digits := range strings.FieldsSeq(list) {
			id, err := strconv.ParseInt(digits, 10, 32)
			if err != nil || int32(id) < first || int32(id) > last {
				return errDamaged
			}
			set.members[int32(id)-first] = true
		}
		return nil
	}, &list)
}

// appendChecked adds those of some candidates that have every word where the reader may see it.
func (s *selection) appendChecked(found, candidates []entry) ([]entry, error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	// missing has, for each candidate that is still unsure, the words that have not been found in it.
	missing := map[int32][]*word{}
	unsure := func() []entry {
		return slices.DeleteFunc(slices.Clone(candidates), func(e entry) bool { return len(missing[e.id]) == 0 })
	}
	findIn := func(e entry, text string) {
		missing[e.id] = slices.DeleteFunc(missing[e.id], func(w *word) bool { return hasWord(text, w.text) })
	}
	for _, e := range candidates {
		for i := range s.words {
			if w := &s.words[i]; !w.isPlainIn(e) {
				missing[e.id] = append(missing[e.id], w)
			}
		}
	}
	var summary, tool string
	err := s.eachRow(unsure(), `summary, tool`, "", func(e entry) {
		findIn(e, lineOf(s.sections[e.section].namespace, summary, tool))
	}, &summary, &tool)
	if err != nil {
		return nil, err
	}
	messages, err := s.shownOfCommits(unsure(), "searched")
	for _, e := range candidates {
		if findIn(e, messages[e.commit]); len(missing[e.id]) == 0 {
			found = append(found, e)
		}
	}
	return found, err
}
