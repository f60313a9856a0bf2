// The editor of a turn's state and acts.
function markWrong(element) {
  const wrong = element.closest("[data-part]")?.querySelector("[value=wrong]");
  if (wrong) wrong.checked = true;
  markSettled(element);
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

// A researcher who changes an answer means to settle its question.
function markSettled(element) {
  const { part, question, marks } = element.closest("[data-part], [data-question], [data-marks]")?.dataset ?? {};
  for (const box of document.getElementsByName("settle")) box.checked ||= [part, question, marks].includes(box.value);
}

document.addEventListener("input", ({ target }) => {
  markSettled(target);
  if (target.type !== "radio") markWrong(target);
  // A state that is right has no corrections.
  if (target.matches("[name=state_verdict][value=right]")) {
    for (const slot of target.form.querySelectorAll("[data-own]")) slot.value = slot.dataset.own;
  }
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
