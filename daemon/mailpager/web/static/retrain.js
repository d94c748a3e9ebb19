// Learning from thousands of marks takes seconds, and the next page comes only then.
const retrain = document.querySelector('form[action="/retrain"]');
const button = retrain.querySelector("button");
const label = button.textContent;

retrain.addEventListener("submit", () => {
  button.textContent = "Retraining…";
});
// The Back button may bring this page back as it was left.
window.addEventListener("pageshow", () => {
  button.textContent = label;
});
