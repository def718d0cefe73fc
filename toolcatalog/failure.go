package toolcatalog

import "github.com/portico/portico/internal/tool"

// Failure is a 5xx reply, as [Tool].ExplainFailure gets it. Its fields are Tool
// (the tool's name), the reply's Status, Header and Body, and Reason (the body's
// explanation, on one line).
type Failure = tool.Failure

// Explanation is what the model learns from a [Failure]. Its Message is shown.
// Refused says that the API changed nothing, so that the model is not told to
// check before it repeats a write. The zero value keeps the reason hidden.
//
//	func(_ context.Context, f toolcatalog.Failure) toolcatalog.Explanation {
//		if strings.Contains(f.Reason, "already exists") {
//			return toolcatalog.Explanation{Message: f.Reason, Refused: true}
//		}
//		return toolcatalog.Explanation{}
//	}
type Explanation = tool.Explanation
