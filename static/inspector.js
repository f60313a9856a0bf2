// The inspector beside a chat.
const inspector = document.getElementById("inspector");

function markInspected() {
  const index = inspector.querySelector("[data-index]")?.dataset.index;
  for (const turn of chat.querySelectorAll(".turn")) turn.classList.toggle("selected", turn.id === `turn-${index}`);
}

// On a phone the inspector takes the chat's place.
inspector.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.matches(".branch")) return;
  if (event.detail.requestConfig) chat.parentElement.classList.add("inspecting");
  inspector.parentElement.scrollTop = 0;
  markInspected();
});
document.getElementById("close-inspector").addEventListener("click", () => {
  chat.parentElement.classList.remove("inspecting");
  scroller.scrollTop = scroller.scrollHeight;
});

chat.addEventListener("htmx:wsAfterMessage", markInspected);
markInspected();
