// The pages of `view`: keyboard shortcuts, and the progress of reading. All else works without this.

const MILLISECONDS_BETWEEN_LOOKS = 1000;

const useKeys = document.getElementById("use-keys");
const reading = document.getElementById("reading");

// Shortcuts

function moveBy(step) {
  const stops = [...document.querySelectorAll(".stop")];
  const current = stops.indexOf(document.activeElement.closest(".stop"));
  const next = stops[current < 0 ? 0 : current + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

function use(control) {
  if (control.matches("form")) {
    control.elements[0].focus();
    return;
  }
  control.focus();
  control.click();
}

function onKey(event) {
  const isInField = event.target.matches("select, input:not([type=checkbox])");
  if (isInField && event.key === "Escape") {
    event.target.blur();
  }
  if (isInField || !useKeys.checked || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }

  const key = event.key.toLowerCase();
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (key === "j" || key === "k") {
    moveBy(key === "j" ? 1 : -1);
  } else if (control) {
    use(control);
  } else {
    return;
  }
  event.preventDefault();
}

// Progress

async function followProgress() {
  const status = reading.querySelector("[role=status]");
  const bar = reading.querySelector("progress");
  let progress;
  try {
    progress = await (await fetch(reading.dataset.address)).json();
  } catch {
    status.textContent = "The server does not answer. Is `promptdial view` still running?";
    return;
  }
  if (progress.reading) {
    bar.value = progress.share;
    setTimeout(followProgress, MILLISECONDS_BETWEEN_LOOKS);
    return;
  }

  // The page never changes under someone who may be using it.
  const isUnused = !document.querySelector(".stop") && document.activeElement === document.body;
  if (isUnused) {
    location.reload();
  }
  bar.value = 1;
  status.textContent = "All the answers are read now, but this page shows only some of them.";
}

document.getElementById("keys").hidden = false;
useKeys.checked = localStorage.getItem("keys") !== "off";
useKeys.addEventListener("change", () => localStorage.setItem("keys", useKeys.checked ? "on" : "off"));
document.addEventListener("keydown", onKey);
if (reading) {
  // The link to this same address would only scroll.
  reading.querySelector("a").addEventListener("click", (event) => {
    event.preventDefault();
    location.reload();
  });
  followProgress();
}
