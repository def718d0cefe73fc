package mcpapi

import (
	"errors"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
)

// failed tells the truth about a call that has no reply to shape.
func (j *job) failed(e *entry, err error) verdict {
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		v := shaped(e.shaper.FuncFailed(err), visible.Status)
		if v.outcome == Refused && j.wrote.Load() {
			v.outcome = Unknown
			v.Blocks[0].Text += " An earlier step of the change may have been applied: check before repeating the call."
		}
		return v
	}

	status := j.recorder.Abandon()
	var v verdict
	switch started := j.started.Load(); {
	case busy(err) && (!started || e.Hints.ReadOnly):
		return refuse(Limited, "Busy: "+err.Error()+". Nothing was done; try again shortly.")
	case !started:
		v = refuse(Failed, "The call could not be made, so nothing was done. The server has logged the details.")
	default:
		v = shaped(e.shaper.Failed(failureOf(err), status), status)
	}
	if !errors.Is(err, dispatch.ErrAbandoned) {
		v.Log = err
	}
	return v
}

func failureOf(err error) result.Failure {
	switch {
	case panicked(err):
		return result.Panicked
	case errors.Is(err, errTimedOut):
		return result.TimedOut
	case errors.Is(err, dispatch.ErrAbandoned):
		return result.Cancelled
	case errors.Is(err, dispatch.ErrTooLarge):
		return result.TooLarge
	case busy(err):
		return result.NoRoom
	}
	return result.FuncError
}

func busy(err error) bool {
	return errors.Is(err, dispatch.ErrCallerBusy) || errors.Is(err, dispatch.ErrServerBusy) || errors.Is(err, dispatch.ErrClosed)
}

func panicked(err error) bool {
	_, ok := errors.AsType[*dispatch.PanicError](err)
	return ok
}
