(() => {
  // Headers cannot stop a site from opening this page in a window and uncovering it under the cursor.
  const approve = document.getElementById("approve");
  let timer, sent = false;
  const rearm = (event) => {
    clearTimeout(timer);
    approve.disabled = true;
    if (event?.type !== "blur" && document.visibilityState === "visible" && document.hasFocus()) {
      timer = setTimeout(() => { approve.disabled = false; }, 500);
    }
  };
  for (const type of ["focus", "blur", "pageshow"]) addEventListener(type, rearm);
  document.addEventListener("visibilitychange", rearm);
  rearm();

  // A second click would cancel the first one's redirect and find the request spent.
  approve.form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
    document.body.classList.add("sent");
  });
})();
