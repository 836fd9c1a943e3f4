// The page works without this: it adds the live preview, the insert buttons and the count of pasted characters.
const box = document.getElementById("prompt");
const form = box.form;
let timer;

async function preview() {
  const asked = box.value;
  const reply = await fetch(box.dataset.preview, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (!reply.ok || reply.redirected) return;
  const shown = await reply.json();
  if (asked !== box.value) return;
  document.getElementById("preview").textContent = shown.preview;
  document.getElementById("hint").textContent = shown.hint;
}

function changed() {
  clearTimeout(timer);
  timer = setTimeout(() => preview().catch(() => {}), 400);
}

box.addEventListener("input", changed);
for (const [name, data] of [["paste", "clipboardData"], ["drop", "dataTransfer"]]) {
  box.addEventListener(name, (event) => {
    form.elements.pasted.value = Number(form.elements.pasted.value) + event[data].getData("text").length;
  });
}
for (const button of document.querySelectorAll("[data-insert]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    box.setRangeText(button.dataset.insert, box.selectionStart, box.selectionEnd, "end");
    box.focus();
    changed();
  });
}
document.getElementById("refresh").hidden = true;
