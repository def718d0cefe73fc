(() => {
  // A reload or a new login must not put a user who chose Read only back on write access.
  const name = "portico_consent_" + new URLSearchParams(location.search).get("request").slice(0, 8);
  const read = document.querySelector("[name=access][value=read]");
  if (!read?.form) return;
  if (document.cookie.split("; ").includes(name + "=read")) read.checked = true;
  read.form.addEventListener("change", () => {
    const secure = location.protocol === "https:" ? "; secure" : "";
    document.cookie = `${name}=read; path=${location.pathname}; max-age=${read.checked ? 600 : 0}; samesite=lax${secure}`;
  });
})();
