// Keyboard shortcuts for the review page. Each control names its key in `data-key`.

function isShortcut(event) {
  const isTyping = event.target.matches("input");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  // A key that is held down must not decide one prompt after another.
  return !isTyping && !hasModifier && !event.repeat;
}

function controlFor(key) {
  const escapedKey = CSS.escape(key.toLowerCase());
  return document.querySelector(`[data-key="${escapedKey}"]`);
}

function useShortcut(event) {
  if (!isShortcut(event)) {
    return;
  }
  const control = controlFor(event.key);
  if (!control) {
    return;
  }
  event.preventDefault(); // or the key would be typed into the box that it focuses
  if (control.matches("input")) {
    control.focus();
  } else {
    control.click();
  }
}

document.addEventListener("keydown", useShortcut);
