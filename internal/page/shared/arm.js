(() => {
  // Headers cannot stop a site from opening this page in a window and uncovering it under the cursor, or the
  // second half of a double click from landing here. So a button works only after half a second in view.
  const buttons = document.querySelectorAll("#approve, [data-arm]");
  let timer, armed, sent = false;
  const arm = (on) => {
    armed = on;
    document.body.classList.toggle("armed", on);
    for (const button of buttons) button.disabled = !on;
  };
  const rearm = (event) => {
    clearTimeout(timer);
    arm(false);
    if (event?.type !== "blur" && document.visibilityState === "visible" && document.hasFocus()) {
      timer = setTimeout(arm, 500, true);
    }
  };
  for (const type of ["focus", "blur", "pageshow"]) addEventListener(type, rearm);
  document.addEventListener("visibilitychange", rearm);
  rearm();

  // Enter in a field presses the first button that is enabled, which until then is the wrong one.
  // A key that is still held down from the page before is no answer either.
  for (const type of ["keydown", "keypress"]) {
    addEventListener(type, (event) => {
      if (event.key === "Enter" && event.target.matches("input") && (!armed || event.repeat)) event.preventDefault();
    });
  }

  // The system may count two clicks as a double click when they are further apart than that.
  for (const button of buttons) {
    button.addEventListener("click", (event) => {
      if (event.detail > 1) event.preventDefault();
    });
  }

  // A second click would cancel the first one's redirect and find the work done.
  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    if (sent) event.preventDefault();
    sent = true;
    document.body.classList.add("sent");
  });

  // Back can restore the page as it was, asking about something that has been answered since.
  addEventListener("pageshow", (event) => {
    if (event.persisted) location.replace(location.pathname + location.search);
  });
})();
