// Hands the keyboard to the game whenever its panel has it.

const game = document.querySelector("iframe");
const focusGame = (): void => game?.focus();

window.addEventListener("focus", () => setTimeout(focusGame));
game?.addEventListener("load", () => {
  if (document.hasFocus()) focusGame();
});
