// Marking by keyboard. Every page also works without this script.
"use strict";

const settings = document.getElementById("marker");
settings.elements.hide.addEventListener("change", () => settings.requestSubmit());

const form = document.getElementById("mark");
if (form) {
  const { score, comment } = form.elements;
  const items = [...form.querySelectorAll("[data-points]")];
  const comments = [...form.querySelectorAll("[data-comment]")];
  const most = Number(form.dataset.most);
  const sum = (list) => list.reduce((total, item) => total + Number(item.dataset.points), 0);

  for (const item of items) {
    item.addEventListener("change", () => {
      const start = sum(items) < 0 ? most : 0; // a rubric of deductions counts down
      const total = start + sum(items.filter((one) => one.checked));
      score.value = Number(Math.min(most, Math.max(0, total)).toFixed(6));
    });
  }
  for (const button of form.querySelectorAll("[data-score]")) {
    button.addEventListener("click", () => {
      score.value = button.dataset.score;
      for (const item of items) item.checked = Number(score.value) > 0 === Number(item.dataset.points) > 0;
      button.blur();
    });
  }
  for (const button of comments) {
    button.addEventListener("click", () => {
      const parts = comment.value.split(/\n\s*\n/).map((part) => part.trim()).filter(Boolean);
      const text = button.dataset.comment;
      comment.value = (parts.includes(text) ? parts.filter((part) => part !== text) : [...parts, text]).join("\n\n");
    });
    button.addEventListener("mousedown", (event) => event.preventDefault()); // so that Enter still saves
  }

  // A second Enter while the first is on its way would look like another marker's change.
  let sent = false;
  form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
    setTimeout(() => (sent = false), 3000);
  });

  document.addEventListener("keydown", (event) => {
    const inScore = event.target === score && /^[a-z]$/i.test(event.key); // a score has no letters
    const typing = event.target.matches("textarea, input:not([type=checkbox])") && !inScore;
    const command = event.ctrlKey || event.metaKey;
    if (event.isComposing || settings.contains(event.target)) return;
    if (event.key === "Escape") return event.target.blur();
    if (event.key === "Enter") {
      if (!command && event.target.matches("textarea, a, button, summary")) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
      return;
    }
    if (typing || command || event.altKey || event.repeat) return;
    // Digits go by the key's place, since some layouts need Shift for them.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const key = digit ?? event.key.toLowerCase();
    const target =
      digit > 0
        ? (event.shiftKey ? comments : items)[digit - 1]
        : [...document.querySelectorAll("#mark [data-key], .row > [data-key]")].find((one) => one.dataset.key === key);
    if (/^[\d.]$/.test(event.key) && !items.length) {
      score.focus(); // with no rubric, a digit starts the score
      score.select();
    } else if (target) {
      event.preventDefault();
      if (target === score) score.select();
      if (target === comment) comment.setSelectionRange(comment.value.length, comment.value.length);
      target === score || target === comment ? target.focus() : target.click();
    }
  });
}
