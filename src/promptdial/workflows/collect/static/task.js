// Adds the live preview, the insert buttons and the count of pasted characters to a task's page.
// The page works without this script.

// Punctuation needs no space on its inner side, and nor do scripts that are written without any.
const UNSPACED = String.raw`\s"'\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3000-\u303f\uff00-\uff65`;
const NO_SPACE_AFTER = new RegExp(String.raw`(^|[${UNSPACED}\p{Ps}\p{Pi}])$`, "u");
const NO_SPACE_BEFORE = new RegExp(String.raw`^[${UNSPACED}\p{Pe}\p{Pf}.,;:!?،؟]`, "u");

const promptBox = document.getElementById("prompt");
const form = promptBox.form;

// draft.js passes on the server's reply to each draft.
function showPreview(event) {
  document.getElementById("preview").textContent = event.detail.preview;
  document.getElementById("hint").textContent = event.detail.hint;
}

// Adds the length of pasted or dropped text to the form's hidden count.
function countPasted(transfer) {
  const counter = form.elements.pasted;
  const text = transfer.getData("text");
  counter.value = Number(counter.value) + text.length;
}

function insertAtCursor(text) {
  const { value, selectionStart, selectionEnd } = promptBox;
  const before = NO_SPACE_AFTER.test(value.slice(0, selectionStart)) ? "" : " ";
  const rest = value.slice(selectionEnd);
  const after = rest === "" || NO_SPACE_BEFORE.test(rest) ? "" : " ";
  promptBox.setRangeText(before + text + after, selectionStart, selectionEnd, "end");
  promptBox.focus();
  promptBox.dispatchEvent(new Event("input", { bubbles: true }));
}

form.addEventListener("draftkept", showPreview);
promptBox.addEventListener("paste", (event) => countPasted(event.clipboardData));
promptBox.addEventListener("drop", (event) => countPasted(event.dataTransfer));

// A draft that comes with the page would have the cursor at its start.
promptBox.setSelectionRange(promptBox.value.length, promptBox.value.length);

for (const button of document.querySelectorAll("[data-insert]")) {
  button.hidden = false;
  button.addEventListener("click", () => insertAtCursor(button.dataset.insert));
}

// The Preview button is only for browsers that do not run this script.
document.getElementById("refresh").hidden = true;
