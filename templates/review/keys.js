// Marking by keyboard. Every page also works without this script.
"use strict";

const settings = document.getElementById("marker");
settings.elements.hide.addEventListener("change", () => settings.requestSubmit());

document.querySelector("input[autofocus]")?.select(); // a refused score is typed over
document.querySelector("[autofocus]")?.focus(); // the browser would wait for its next frame, and miss a quick key

// The second click of a double click may land on the next page's button.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
  const form = event.target.form ?? document.getElementById("mark");
  event.preventDefault();
  if (!event.repeat) form?.requestSubmit();
});

const shortcut = (key) => [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
const isTyping = (event) => event.target.matches("textarea, input:not([type=checkbox])");
const isCommand = (event) => event.isComposing || event.ctrlKey || event.metaKey || event.altKey;

const form = document.getElementById("mark");
if (!form) {
  document.addEventListener("keydown", (event) => {
    if (!isCommand(event) && !isTyping(event)) shortcut(event.key.toLowerCase())?.click();
  });
} else {
  const { score, comment } = form.elements;
  const items = [...form.querySelectorAll("[data-points]")];
  const most = Number(form.dataset.most);
  const sum = (list) => list.reduce((total, item) => total + Number(item.dataset.points), 0);

  function write(field, value) {
    field.value = value;
    field.dispatchEvent(new Event("input", { bubbles: true })); // so that the draft follows
  }

  for (const item of items) {
    item.addEventListener("change", () => {
      const start = sum(items) < 0 ? most : 0; // a rubric of deductions counts down
      const total = start + sum(items.filter((one) => one.checked));
      write(score, Number(Math.min(most, Math.max(0, total)).toFixed(6)));
    });
  }
  for (const button of form.querySelectorAll("[data-score]")) {
    button.addEventListener("click", () => {
      for (const item of items) item.checked = Number(button.dataset.score) > 0 === Number(item.dataset.points) > 0;
      write(score, button.dataset.score);
      button.blur();
    });
  }
  for (const button of form.querySelectorAll("[data-comment]")) {
    button.addEventListener("click", () => {
      const text = `\n\n${button.dataset.comment}\n\n`;
      const whole = `\n\n${comment.value.trimEnd()}\n\n`;
      const changed = whole.includes(text) ? whole.replace(text, "\n\n") : whole.trimEnd() + text;
      write(comment, changed.replace(/^\n+/, "").trimEnd());
    });
    button.addEventListener("mousedown", (event) => event.preventDefault()); // so that Enter still saves
  }

  document.addEventListener("keydown", (event) => {
    if (isCommand(event)) return;
    if (event.key === "Escape") return event.target.blur();
    if (settings.contains(event.target)) return;
    if (event.key === "Enter") {
      if (event.target.matches("textarea, a, button, summary")) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
      return;
    }
    if (event.repeat || isTyping(event)) return;

    // Digits go by the key's place, so that they mean the same in layouts that need Shift for them.
    const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];
    const key = digit ? (event.shiftKey ? "⇧" : "") + digit : event.key.toLowerCase();
    const target = shortcut(key);
    if (!items.length && /^[\d.]$/.test(key)) {
      score.focus(); // with no rubric, a digit starts the score
      write(score, key);
    } else if (target === score || target === comment) {
      target.focus();
      target.setSelectionRange(target === score ? 0 : target.value.length, target.value.length);
    } else if (target) {
      target.click();
    } else {
      return;
    }
    event.preventDefault();
  });
}
