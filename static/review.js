// The review form: its editor of acts, and the keys that work it.
function markWrong(element) {
  const wrong = element.closest("[data-part]")?.querySelector("[value=wrong]");
  if (wrong) wrong.checked = true;
}

function offerChoices(row) {
  const choices = JSON.parse(row.closest("form").querySelector("script").textContent);
  const [service, intent, slot, value] = row.children;
  for (const [select, names] of [[intent, choices[service.value].intent], [slot, choices[service.value].slot]]) {
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
  value.setAttribute("list", `list_slot:${service.value}:${slot.value}`);
}

document.addEventListener("input", ({ target }) => {
  if (target.type !== "radio") markWrong(target);
  if (target.matches("[name=act_service], [name=act_slot]")) offerChoices(target.parentElement);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-act]")) {
    markWrong(target);
    const rows = target.form.querySelector(".act-rows");
    rows.append(target.form.querySelector("template").content.cloneNode(true));
    rows.lastElementChild.firstElementChild.focus();
  } else if (target.matches("[data-remove-act]")) {
    markWrong(target);
    target.parentElement.remove();
  }
});

document.addEventListener("keydown", (event) => {
  const form = document.querySelector("form[data-keys]");
  if (!form || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  const isTyping = target.matches("select, input:not([type=radio])");
  const toggle = (name) => form.querySelector(`[name=${name}]:not(:checked)`)?.click();
  if (key === "Enter" && !target.matches("a, button, summary")) {
    form.requestSubmit();
  } else if (isTyping) {
    return;
  } else if (/^[1-5]$/.test(key)) {
    form.elements.rating.value = key;
    form.requestSubmit();
  } else if (key === "s" || key === "a") {
    toggle(key === "s" ? "state_verdict" : "acts_verdict");
  } else if (key === "e") {
    const services = form.querySelector("details[open]") ?? form.querySelector("details");
    if (services) services.open = true;
    services?.querySelector("input, select")?.focus();
  } else if ((key === "ArrowRight" || key === "ArrowLeft") && target.type !== "radio") {
    document.getElementById(key === "ArrowRight" ? "skip" : "back")?.click();
  } else {
    return;
  }
  event.preventDefault();
});
