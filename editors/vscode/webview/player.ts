// Hands the keyboard to the game whenever its panel has it.

const game = document.querySelector("iframe");

// VS Code moves the focus to this page's body at times that no event tells of.
setInterval(() => {
  if (document.hasFocus() && document.activeElement !== game) game?.focus();
}, 100);
