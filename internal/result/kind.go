package result

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

const (
	// sniffBytes is how much of a body decides its kind, where its label does not.
	sniffBytes = 512
	// maxStartBytes is how much the model sees of a body of the wrong kind.
	maxStartBytes = 300
)

// bodyKind is what a body turned out to be.
type bodyKind int

const (
	noBody bodyKind = iota
	jsonBody
	seriesBody // JSON lines or events
	textBody
	htmlBody
	fileBody
	unseenBody // it was lost, and had no label
)

// body is a 2xx reply's body, read as far as is needed to judge it.
type body struct {
	kind  bodyKind
	media mediaType
	data  []byte            // a file as it came, and anything else decoded
	doc   jsonscan.Document // of JSON that is usable
	note  string            // says that decoding may have garbled data
	// unusable tells the model why the body cannot be passed on, or is empty.
	unusable string

	series  series
	summary summary
}

// declared is what a route tool, or a function's request, says that it gets back.
type declared struct {
	types            []mediaType
	json, text, html bool
	file             bool
	stream           bool // JSON lines or events
	anything         bool // it says nothing, or */*
	anyBytes         bool // application/octet-stream, which describes text and JSON too
	noContent        bool
	undescribed      bool // a success is declared, but not its body
	rewritten        bool
	quoted           bool // its JSON is a string, which is how generators describe a log
}

// declaredBy reads out. structured says that its schema rules out a string.
func declaredBy(out tool.Output, structured bool) declared {
	d := declared{json: out.Schema != nil, noContent: out.NoContent, undescribed: out.Undescribed && out.Schema == nil}
	d.quoted = out.Schema != nil && out.Schema.Types == schema.String
	for _, contentType := range out.MediaTypes {
		m := parseMediaType(contentType)
		if structured && (m == "text/plain" || m.isHTML()) {
			continue // generators list these beside JSON, which is what is asked for
		}
		d.types = append(d.types, m)
		d.json = d.json || m.isJSON()
		d.text = d.text || m.isText() && out.Schema == nil
		d.stream = d.stream || isStreamType(contentType)
		d.html = d.html || m.isHTML()
		d.file = d.file || m.isFile()
		d.anything = d.anything || m == "*/*"
		d.anyBytes = d.anyBytes || m == "application/octet-stream" && out.Schema == nil
	}
	d.anything = d.anything || len(d.types) == 0 && !d.json && !out.NoContent
	return d
}

// read finds what kind of body a 2xx reply has. JSON is checked against s, which may be nil.
func (d declared) read(reply *tool.Reply, s *schema.Schema) body {
	contentType := reply.Header.Get("Content-Type")
	b := body{media: parseMediaType(contentType), data: reply.Body, unusable: reply.Lost}
	labelled, open := isStreamType(contentType), isCut(reply.Ending)
	if len(bytes.TrimSpace(b.data)) == 0 && !labelled && (len(b.data) == 0 || !d.text && !b.media.isFile()) {
		if reply.Lost != "" {
			b.kind = b.media.kind()
		}
		return b
	}

	mayBeJSON := d.mayBeJSON(b.media)
	decoded := mayBeJSON || labelled || jsonscan.Opens(bytes.TrimPrefix(b.data, []byte("\uFEFF")))
	if decoded {
		b.decode(contentType)
	}
	// One line is a list too, if the label or the open connection shows that more could have come.
	if labelled || open {
		if isSeries := d.readSeries(&b, contentType, open); isSeries {
			return b
		}
	}
	whole := b
	isJSON := mayBeJSON && d.scan(&whole, s)
	if (!isJSON || whole.unusable != "") && decoded && !labelled && !open {
		if isSeries := d.readSeries(&b, contentType, open); isSeries {
			return b
		}
	}
	// A range of a file need not parse.
	fragment := reply.Status == http.StatusPartialContent && whole.unusable != b.unusable && !d.json
	if isJSON && !fragment {
		whole.kind = jsonBody
		return whole
	}
	b.media = d.mediaOf(b.media, reply.Body)
	b.kind = b.media.kind()
	if b.kind == fileBody && b.media.isVendors() {
		if words := withoutFrames(b.media, reply.Body); isPlainText(words) {
			return body{kind: textBody, media: b.media, data: words, unusable: reply.Lost}
		}
	}
	if b.kind == fileBody {
		return body{kind: fileBody, media: b.media, data: reply.Body, unusable: reply.Lost}
	}
	if !decoded {
		b.decode(contentType)
	}
	return b
}

// mayBeJSON reports whether a body with this label is JSON if it parses as JSON.
func (d declared) mayBeJSON(m mediaType) bool {
	if m == "" {
		return d.json || !d.text
	}
	return d.rewritten || m.isJSON() || d.json && (m == "text/plain" || !slices.Contains(d.types, m))
}

// scan reports whether b is JSON or was meant to be, and sets its doc or says why it is unusable.
func (d declared) scan(b *body, s *schema.Schema) bool {
	err := jsonscan.ErrSyntax
	if b.unusable == "" {
		b.doc, err = jsonscan.Scan(b.data, s, infoKey)
	}
	start := bytes.TrimSpace(b.data)
	compound := bytes.IndexAny(start[:min(len(start), 1)], `{["`) == 0
	if err == nil && !compound && !b.media.isJSON() && b.doc.Mismatch >= 0 && string(start) != "null" {
		return false // such as "503", which only happens to be JSON
	}
	if err == nil {
		return true
	}
	vague := !d.text && (b.media == "" || b.media == "text/plain")
	if errors.Is(err, jsonscan.ErrDepth) || b.media.isJSON() && compound || vague && jsonOpening.Match(start) {
		b.unusable = cmp.Or(b.unusable, fmt.Sprintf("The API's reply is %v.", err))
		return true
	}
	return false
}

var (
	// jsonOpening matches the start of an object or a list, but not "[INFO] started" or "[2026-03-01] started".
	jsonOpening = regexp.MustCompile(`^(\{\s*("|$)|\[\s*([\[{"]|(-?[0-9.]+|true|false|null)\s*,|$))`)
	// pageOpening matches the start of a whole HTML page, but not a text that starts with a tag or a comment.
	pageOpening = regexp.MustCompile(`(?is)^\x{FEFF}?\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body)\b`)
)

// mediaOf returns the type of a body that is not JSON. It is the label, unless that is missing or plainly wrong.
func (d declared) mediaOf(label mediaType, data []byte) mediaType {
	onlyText := d.text && !d.file
	if label != "" && !label.isJSON() && (label.isText() || !onlyText) {
		return label
	}
	start := data[:min(len(data), sniffBytes)]
	sniffed := sniff(start)
	// Sniffing goes by the first few bytes, and so takes "BMW 320i" for a bitmap.
	plain := bytes.IndexByte(start, 0) < 0 && (onlyText || sniffed != "application/pdf" && utf8.Valid(data))
	switch {
	case pageOpening.Match(start):
		return "text/html"
	case d.text && (plain || sniffed.isText()):
		return d.types[slices.IndexFunc(d.types, mediaType.isText)].orPlain()
	case plain && sniffed.isFile():
		return "text/plain"
	}
	return sniffed
}

// isPlainText reports whether data is UTF-8 with no control characters but those of a terminal's output.
func isPlainText(data []byte) bool {
	isBinary := func(c byte) bool { return c < '\a' || c > '\r' && c < ' ' && c != '\x1b' }
	return utf8.Valid(data) && !slices.ContainsFunc(data, isBinary)
}

func sniff(data []byte) mediaType {
	return parseMediaType(http.DetectContentType(data))
}

// blank reports whether b only stands in for no content, as {} does.
func (d declared) blank(b body, status int) bool {
	if b.kind == noBody {
		return true
	}
	if !d.noContent || d.json || d.text || b.unusable != "" {
		return false
	}
	words := bytes.TrimSpace(b.data)
	return string(words) == "{}" || string(words) == "null" || d.undescribed && string(words) == http.StatusText(status)
}

// mayBeEmpty reports whether a reply with this label and no body is an empty text or file, and not a missing record.
func (d declared) mayBeEmpty(label mediaType) bool {
	switch {
	case d.file && !d.json, d.stream && !label.isHTML():
		return true
	case label == "":
		return d.text || d.quoted
	case label.isJSON() || label.isHTML() && !d.html:
		return false
	}
	return d.anything || d.anyBytes || label.isText() && (d.text || d.quoted) || slices.Contains(d.types, label)
}

// allows reports whether b is of a kind that was declared. If not, something else may have answered for the API.
func (d declared) allows(b body) bool {
	if b.kind == htmlBody {
		return d.html
	}
	if d.anything && !d.rewritten || d.anyBytes {
		return true
	}
	switch b.kind {
	case jsonBody:
		return d.json || d.undescribed || d.stream
	case seriesBody:
		return d.json || d.undescribed || d.stream || d.text || slices.Contains(d.types, b.media)
	case textBody:
		return d.text || slices.Contains(d.types, b.media) || b.media.isVendors() && (d.file || d.undescribed)
	case fileBody:
		return d.file || d.undescribed
	}
	return false
}

// foreign returns the error for a body that is not of a declared kind. Its Redacted message leaves
// out the start of the body.
func foreign(b body, status int) *tool.VisibleError {
	what := map[bodyKind]string{
		jsonBody: "JSON", seriesBody: "a stream", textBody: "text", htmlBody: "an HTML page",
		fileBody: "a file", unseenBody: "a body of no type",
	}[b.kind]
	why := &tool.VisibleError{Status: status}
	why.Redacted = fmt.Sprintf("The API answered %s with %s, which is not what this call expects. "+
		"A login page, a maintenance notice or a catch-all route may have answered in its place.",
		statusText(status), what)
	why.Message = why.Redacted
	if start := bytes.TrimSpace(b.data); b.kind != fileBody && len(start) > 0 {
		why.Message += fmt.Sprintf(" It starts: %q.", clipBytes(start, maxStartBytes))
	}
	why.Err = fmt.Errorf("the reply (%d, %.100q) is %s, which was not declared: check that the route exists and that "+
		"no login page stands in front of it, or correct the tool's Output or the type given to Call",
		status, b.media, what)
	return why
}
