(() => {
  // The page may be the answer to a form. A reload should show the lists, and not send that form again.
  history.replaceState(null, "", location.pathname + location.hash);
  document.querySelector("[data-wrong]")?.focus();

  // Times are written in UTC. The browser knows the user's own zone and calendar.
  const language = document.documentElement.lang;
  const locale = navigator.languages.find((tag) => tag.startsWith(language + "-")) ?? (language || undefined);
  const format = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
  for (const time of document.querySelectorAll("time[datetime]")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
  }

  // A Copy button copies the element before it. Where the browser forbids that, it selects the text.
  for (const button of document.querySelectorAll("button.copy")) {
    const label = [...button.childNodes], source = button.previousElementSibling;
    button.hidden = false;
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(source.textContent);
        button.textContent = button.dataset.copied;
      } catch {
        getSelection().selectAllChildren(source);
        button.textContent = button.dataset.selected;
      }
      setTimeout(() => button.replaceChildren(...label), 3000);
    });
  }
})();
