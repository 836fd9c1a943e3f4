// Adds the live preview, the insert buttons and the count of pasted characters to a task's page.
// The page works without this script.

const PREVIEW_DELAY_MS = 400;

const promptBox = document.getElementById("prompt");
const form = promptBox.form;
let previewTimer;

// Asks the server to fill in the draft. Gives null if it will not, or cannot be reached.
async function fetchPreview() {
  const fields = new URLSearchParams(new FormData(form));
  try {
    const response = await fetch(promptBox.dataset.preview, { method: "POST", body: fields });
    if (!response.ok || response.redirected) {
      return null;
    }
    return await response.json();
  } catch {
    return null;
  }
}

async function updatePreview() {
  const draft = promptBox.value;
  const filled = await fetchPreview();
  const isOutdated = promptBox.value !== draft;
  if (!filled || isOutdated) {
    return;
  }
  document.getElementById("preview").textContent = filled.preview;
  document.getElementById("hint").textContent = filled.hint;
}

function updatePreviewAfterPause() {
  clearTimeout(previewTimer);
  previewTimer = setTimeout(updatePreview, PREVIEW_DELAY_MS);
}

// Adds the length of pasted or dropped text to the form's hidden count.
function countPasted(transfer) {
  const counter = form.elements.pasted;
  const text = transfer.getData("text");
  counter.value = Number(counter.value) + text.length;
}

function insertAtCursor(text) {
  promptBox.setRangeText(text, promptBox.selectionStart, promptBox.selectionEnd, "end");
  promptBox.focus();
  updatePreviewAfterPause();
}

promptBox.addEventListener("input", updatePreviewAfterPause);
promptBox.addEventListener("paste", (event) => countPasted(event.clipboardData));
promptBox.addEventListener("drop", (event) => countPasted(event.dataTransfer));

for (const button of document.querySelectorAll("[data-insert]")) {
  button.hidden = false;
  button.addEventListener("click", () => insertAtCursor(button.dataset.insert));
}

// The Preview button is only for browsers that do not run this script.
document.getElementById("refresh").hidden = true;
