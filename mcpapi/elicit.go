package mcpapi

import (
	"encoding/json"
	"fmt"

	"github.com/portico/portico/internal/confirm"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/wire"
)

// elicitation is how a client can ask its user.
type elicitation struct{ form, url bool }

func elicitationOf(m *wire.Message) elicitation {
	capabilities, bad := jsontree.Parse(m.Meta.Capabilities, 0)
	modes, _ := capabilities.Member("elicitation")
	if !m.Stateless() || bad != nil || modes.Kind != jsontree.Object {
		return elicitation{}
	}
	form, _ := modes.Member("form")
	url, _ := modes.Member("url")
	hasURL := url.Kind == jsontree.Object
	return elicitation{form: form.Kind == jsontree.Object || !hasURL, url: hasURL} // {} means a form
}

// The form has a required field, because some clients accept an empty one by themselves.
const (
	requestKey  = "confirm"
	confirmForm = `{"type":"object","required":["approve"],"properties":{"approve":` +
		`{"type":"boolean","title":"Approve this call","default":false}}}`
)

// answerIn returns the person's answer in a repeated call. Accepting a link means only that it was opened.
func answerIn(m *wire.Message, toForm bool) confirm.Answer {
	responses, bad := jsontree.Parse(m.InputResponses, 0)
	if bad != nil {
		return confirm.NoAnswer
	}
	response, _ := responses.Member(requestKey)
	action, _ := response.Member("action")
	content, _ := response.Member("content")
	approve, _ := content.Member("approve")
	switch {
	case action.Text == "cancel":
		return confirm.Dismissed
	case action.Text == "decline":
		return confirm.No
	case action.Text != "accept" || !toForm:
		return confirm.NoAnswer
	case approve.Kind == jsontree.Boolean && approve.Text == "true":
		return confirm.Yes
	}
	return confirm.No
}

// notConfirmed asks the person, or tells the model why its call does not run.
func (s *Server) notConfirmed(c *call, asked confirm.Call, v confirm.Verdict) result.Result {
	name := c.entry.Name
	switch {
	case v.Status == confirm.BadState:
		return c.protocolError(result.Denied, wire.CodeInvalidParams,
			"requestState was not given for this call by this caller, so nothing was done")
	case v.Status == confirm.Stale:
		return result.Error(result.Denied, "This approval has been used or has expired, so this call did nothing. "+
			"An earlier one may have made the change: check before asking again.")
	case v.Status == confirm.TooMany:
		return result.Error(result.Limited, "Too many calls are waiting for the user's approval. Nothing was done. "+
			"Have the user answer those first; each expires after 10 minutes.")
	case v.Status == confirm.Declined:
		return result.Error(result.Declined, declinedText(name, v))
	case asked.Answer == confirm.Dismissed && asked.State != "":
		return result.Error(result.Declined, "The user did not answer the question about "+name+". Nothing was done. "+
			"Do not retry unless they ask."+orAt(v.Link, "They can also approve it"))
	case asked.InClient:
		return s.elicit(c, v, `"mode":"form","requestedSchema":`+confirmForm, inPlainText(v))
	case v.Status == confirm.Asked && elicitationOf(c.message).url:
		// The protocol has dropped elicitationId, but Copilot CLI cannot read the question without it.
		link := jsontree.AppendString([]byte(`"mode":"url","url":`), v.Link)
		link = jsontree.AppendString(append(link, `,"elicitationId":`...), v.State)
		return s.elicit(c, v, string(link), "Open this page to approve or decline: "+v.Question.Title+".")
	}
	return result.Error(result.Pending, linkText(name, v))
}

// declinedText says that the user declined only if they did so on the page. A client's answer may not be
// the user's: Copilot CLI declines by itself when it runs with no terminal.
func declinedText(name string, v confirm.Verdict) string {
	message := "The user declined this call of " + name
	if v.Link == "" {
		message += ", or the client did because it could not ask them"
	}
	return message + ". Nothing was done. Do not retry it, or look for another way to do the same." +
		orAt(v.Link, "Only they can change their answer")
}

func orAt(link, words string) string {
	if link == "" {
		return ""
	}
	return " " + words + ", at " + link
}

func linkText(name string, v confirm.Verdict) string {
	message := "Nothing was done yet: the user must approve this call of " + name + "."
	if v.Repeats {
		message = "The same call of " + name + " was approved and made a few minutes ago. " +
			"This one did nothing, and the user must approve it if it is really wanted again."
	} else if v.Status == confirm.Pending {
		message = "Nothing was done yet: the user has not answered about this call of " + name + "."
	}
	return fmt.Sprintf("%s Show them this link, and do not open it yourself:\n%s\n"+
		"When they have approved, repeat the call with the same arguments. The link lasts 10 minutes.", message, v.Link)
}

// elicit makes the call's answer a question for the client to put to its user.
func (s *Server) elicit(c *call, v confirm.Verdict, params, message string) result.Result {
	c.instead = &wire.Answer{Result: func(dst []byte) []byte {
		dst = append(append(dst, s.resultStart...), `"input_required","requestState":`...)
		dst = append(jsontree.AppendString(dst, v.State), `,"inputRequests":{"`+requestKey+`":`...)
		dst = append(append(dst, `{"method":"elicitation/create","params":{`...), params...)
		return append(jsontree.AppendString(append(dst, `,"message":`...), message), "}}}}"...)
	}}
	return result.Error(result.Pending, message)
}

// cannotAsk refuses a call that needs confirming when there is no way to ask the user.
func (c *call) cannotAsk() result.Result {
	message := c.entry.Name + " needs the user to confirm it, and this client cannot ask them. " +
		"Nothing was done; do not retry."
	if !c.message.Stateless() || c.entry.Confirm.InBrowser {
		return result.Error(result.Denied, message)
	}
	res := c.protocolError(result.Denied, wire.CodeMissingCapability, message)
	c.instead.Error.Data = json.RawMessage(`{"requiredCapabilities":{"elicitation":{"form":{}}}}`)
	return res
}
