// Runs on every page of the survey, so that the next person at the device finds nothing of the last.
// The pages work without this script.

const visit = document.body.dataset.visit;

const SECONDS_TO_KEEP_A_VISIT = 30 * 24 * 60 * 60;

function setCookie(name, value, lifetime = "") {
  const secure = location.protocol === "https:" ? "secure" : "";
  document.cookie = [`${name}=${value}`, "path=/", "samesite=lax", secure, lifetime].filter(Boolean).join("; ");
}

// While this cookie is set, a participant's page is on screen, and a typed address can give nothing more away.
function setOpenPageCookie(isOpen) {
  setCookie("promptdial_open", 1, isOpen ? "" : "max-age=0");
}

// This one tells the server that the lack of the first means a closed page, and not a browser without scripts.
function setShownVisitCookie() {
  setCookie("promptdial_shown", visit, `max-age=${SECONDS_TO_KEEP_A_VISIT}`);
}

// draft.js keeps unsent drafts in the tab, under keys that start with their visit.
function forgetDraftsOfOthers() {
  for (const key of Object.keys(sessionStorage)) {
    if (!visit || !key.startsWith(visit)) {
      sessionStorage.removeItem(key);
    }
  }
}

addEventListener("pageshow", (event) => {
  if (event.persisted) {
    // Back has brought the page out of the browser's memory. Only the server knows if it may still be shown.
    if (visit) {
      location.reload();
      return;
    }
    document.querySelector("form")?.reset();
  }
  setOpenPageCookie(Boolean(visit));
  if (visit) {
    setShownVisitCookie();
  }
  document.getElementById("problem")?.scrollIntoView();
  forgetDraftsOfOthers();
});

addEventListener("pagehide", (event) => {
  setOpenPageCookie(false);
  if (visit && event.persisted) {
    document.body.hidden = true;
  }
});
