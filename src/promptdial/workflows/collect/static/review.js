// The review page: keyboard shortcuts, sending decisions, and fetching the sample.

// Nobody reads a prompt faster, so an earlier key or tap was meant for the one before.
const MILLISECONDS_TO_SEE_A_CARD = 500;
const MILLISECONDS_BETWEEN_LOOKS = { forSample: 300, forWithdrawal: 2000 };

const NO_SERVER = "Not saved: the server does not answer. Is `promptdial review` still running?";
const REFUSALS = {
  400: "Not saved: this prompt is no longer up for review. Reload the page.",
  403: "Not saved: the review was started again. Open the new address that it printed.",
};
const STORE_FAILED = "Not saved: the store is busy or cannot be written. The terminal says why. Try again.";

const form = document.getElementById("decision");
const notices = document.getElementById("notices");
const sampleBox = document.getElementById("sample");

// Notices

function notice(text, kind) {
  const line = document.createElement("p");
  line.className = kind;
  line.textContent = text;
  return line;
}

function addWarning(text) {
  if (notices.lastChild?.textContent !== text) {
    notices.append(notice(text, "refused"));
  }
}

// Decisions

const IGNORED = "A second key or tap came too soon, and was ignored.";
let isBusy = false;

function setBusy(busy) {
  isBusy = busy;
  for (const button of form.querySelectorAll("button")) {
    button.setAttribute("aria-disabled", busy);
  }
}

// Sent by script, so that after a failure the card and the typed reason are still here.
async function send(button) {
  setBusy(true);
  notices.replaceChildren(notice("Saving…", "saving"));
  let problem = NO_SERVER;
  try {
    // `form.action` would be the buttons, which have that name.
    const response = await fetch(form.getAttribute("action"), {
      method: "POST",
      headers: { Accept: "application/json" },
      body: new URLSearchParams(new FormData(form, button)),
    });
    if (response.ok) {
      location.assign((await response.json()).next);
      return;
    }
    problem = REFUSALS[response.status] ?? STORE_FAILED;
  } catch {
    // The problem stays NO_SERVER.
  }
  sessionStorage.removeItem("warning");
  notices.replaceChildren(notice(problem, "refused"));
  setBusy(false);
}

function submit(event) {
  event.preventDefault();
  if (!isBusy) {
    send(event.submitter);
    return;
  }
  addWarning(IGNORED);
  if (notices.querySelector(".saving")) {
    // This page will be gone before that can be read, so the next one repeats it.
    sessionStorage.setItem("warning", IGNORED);
  }
}

// A notice means that this card has just taken the place of another.
function letCardBeSeen() {
  if (!notices.hasChildNodes()) {
    return;
  }
  setBusy(true);
  setTimeout(() => {
    setBusy(false);
    // Screen readers announce a change, and not what a page starts with.
    notices.replaceChildren(...notices.children);
  }, MILLISECONDS_TO_SEE_A_CARD);

  const warning = sessionStorage.getItem("warning");
  sessionStorage.removeItem("warning");
  if (warning) {
    addWarning(warning);
  }
}

// The sample

async function followCard() {
  let pause = MILLISECONDS_BETWEEN_LOOKS.forWithdrawal;
  try {
    const response = await fetch(sampleBox.dataset.address);
    const news = await response.json();
    if (news.next) {
      setBusy(true);
      location.replace(news.next);
      return;
    }
    if (sampleBox.textContent !== news.text) {
      sampleBox.textContent = news.text;
    }
    if (!news.is_final) {
      pause = MILLISECONDS_BETWEEN_LOOKS.forSample;
    }
  } catch {
    // The server is away. The reviewer is told so if they decide.
  }
  setTimeout(followCard, pause);
}

// Keyboard shortcuts. Each control names its key in `data-key`.

function isShortcut(event) {
  const isTyping = event.target.matches("input, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  return !isTyping && !hasModifier;
}

function controlFor(key) {
  const escapedKey = CSS.escape(key.toLowerCase());
  return document.querySelector(`[data-key="${escapedKey}"]`);
}

function useShortcut(event) {
  if (event.key === "Escape") {
    event.target.blur();
    return;
  }
  const control = isShortcut(event) && controlFor(event.key);
  if (!control) {
    return;
  }
  event.preventDefault(); // or the key would be typed into the box that it focuses
  if (event.repeat) {
    addWarning("A key that is held down counts only once.");
    return;
  }
  if (!control.matches("button")) {
    control.focus();
  }
  control.click();
}

form.addEventListener("submit", submit);
document.addEventListener("keydown", useShortcut);
window.addEventListener("pageshow", (event) => {
  if (event.persisted) {
    location.reload(); // Back would otherwise bring a page that is still saving
  }
});
letCardBeSeen();
if (sampleBox) {
  followCard();
}
