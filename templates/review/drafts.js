// Keeps what is typed into a form in the browser's storage, until the app says that it was saved.
"use strict";

const { gradebook, saved } = document.body.dataset;
const prefix = `bayesgrade/${gradebook}/`;

for (const key of Object.keys(localStorage)) {
  if (key.startsWith(prefix) && JSON.parse(localStorage[key]).version === saved) localStorage.removeItem(key);
}

for (const form of document.querySelectorAll("form[data-draft]")) {
  const key = prefix + form.dataset.draft;
  const fields = [...form.querySelectorAll("textarea, input:not([type=hidden])")];
  const isBox = (field) => field.type === "checkbox";
  const label = (field) => (isBox(field) ? `${field.name}/${field.value}` : field.name);
  const read = () => Object.fromEntries(fields.map((it) => [label(it), isBox(it) ? it.checked : it.value]));
  const refused = form.querySelector("[role=alert]"); // then the form shows what was sent, and not what is stored
  const stored = refused ? null : JSON.stringify(read());

  function keep() {
    const values = read();
    const version = (form.elements.version.value = crypto.randomUUID());
    if (JSON.stringify(values) === stored) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ version, values }));
  }

  if (refused) {
    keep();
    history.replaceState(null, "", location.href); // so that Back and Reload do not send the form again
  } else if (key in localStorage) {
    const { values } = JSON.parse(localStorage[key]);
    for (const field of fields) field[isBox(field) ? "checked" : "value"] = values[label(field)] ?? "";
    keep();
    if (key in localStorage) {
      form.querySelector(".draft").hidden = false;
      form.closest("details")?.setAttribute("open", "");
    }
  }
  form.addEventListener("input", keep);
  form.addEventListener("reset", () => {
    localStorage.removeItem(key);
    form.querySelector(".draft").hidden = true;
    document.activeElement.blur();
  });
}

// A page that Back brings out of the browser's memory would show marks that have since changed.
addEventListener("pageshow", (event) => event.persisted && location.reload());
