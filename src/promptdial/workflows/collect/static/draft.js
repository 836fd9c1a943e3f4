// Sends the form to the server as a draft while it is filled in. The page works without this script.
// Until the server has a change, the tab keeps it, so that it survives a quick reload or a lost connection.

const PAUSE_MS = 400;
const RETRY_MS = 5000;

const answerForm = document.getElementById("answer");
const revision = answerForm.elements.revision;
const storageKey = `${document.body.dataset.visit} ${answerForm.elements.task?.value ?? ""}`;
let sendTimer;
let hasUnsentChange = false;

function formFields() {
  return new URLSearchParams(new FormData(answerForm));
}

function sendAfter(milliseconds) {
  clearTimeout(sendTimer);
  sendTimer = setTimeout(sendDraft, milliseconds);
}

// The browser has forgotten this page's participant, as when the survey is opened in another tab.
// Any button would lead away from their code, and from what they have typed.
function showThatVisitEnded() {
  for (const control of answerForm.elements) {
    control.disabled = control.type === "submit";
  }
  const notice = document.getElementById("ended");
  if (notice.hidden) {
    notice.hidden = false;
    notice.scrollIntoView();
  }
}

// Gives the server's reply; null if it refuses the draft; and throws if it is worth trying again.
async function postDraft() {
  const response = await fetch(answerForm.dataset.draft, { method: "POST", body: formFields() });
  if (response.status === 429 || response.status >= 500) {
    throw new Error(response.statusText);
  }
  if (response.status === 403 || response.redirected) {
    showThatVisitEnded();
  }
  return response.ok && !response.redirected ? response.json() : null;
}

async function sendDraft() {
  const sentRevision = revision.value;
  let reply = null;
  let isOffline = false;
  try {
    reply = await postDraft();
  } catch {
    isOffline = true;
    sendAfter(RETRY_MS);
  }
  document.getElementById("offline").hidden = !isOffline;
  if (reply && revision.value === sentRevision) {
    hasUnsentChange = false;
    sessionStorage.removeItem(storageKey);
    answerForm.dispatchEvent(new CustomEvent("draftkept", { detail: reply }));
  }
}

function noteChange() {
  revision.value = Number(revision.value) + 1;
  hasUnsentChange = true;
  sendAfter(PAUSE_MS);
  sessionStorage.setItem(storageKey, formFields());
}

// A phone may close a hidden tab with no further warning.
function sendBeforeLeaving() {
  if (hasUnsentChange) {
    navigator.sendBeacon(answerForm.dataset.draft, formFields());
  }
}

function restoreUnsentDraft() {
  const kept = new URLSearchParams(sessionStorage.getItem(storageKey) ?? "");
  if (Number(kept.get("revision")) <= Number(revision.value)) {
    sessionStorage.removeItem(storageKey);
    return;
  }
  for (const [name, value] of kept) {
    const field = answerForm.elements[name];
    if (field) {
      field.value = value;
    }
  }
  noteChange();
}

answerForm.addEventListener("input", noteChange);
addEventListener("pagehide", sendBeforeLeaving);
document.addEventListener("visibilitychange", sendBeforeLeaving);
// Whoever comes back from another tab learns at once if this one can still save.
addEventListener("focus", () => sendAfter(0));

// If this page answers a form, a reload would send that form again, over a newer draft. Now it only asks for the page.
history.replaceState(null, "", answerForm.getAttribute("action"));
restoreUnsentDraft();
