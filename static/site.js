// Small behaviours that any page can use.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  const button = event.submitter;
  if (button?.dataset.busy) {
    button.value = button.dataset.busy;
    button.disabled = true;
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target) || event.target.closest("a")) menu.open = false;
  }
});

document.addEventListener("htmx:afterRequest", (event) => {
  document.getElementById("request-failed").hidden = Boolean(event.detail.successful);
});

// New rows of a Django formset: an empty one, or a ready questionnaire's.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add-row]")) return;
  const count = target.form.elements["form-TOTAL_FORMS"];
  const rows = document.getElementById("questions");
  const asked = [...rows.querySelectorAll("[name$=-text]")].map((input) => input.value);
  const ready = JSON.parse(document.getElementById("questionnaires").textContent)[target.dataset.addRow];
  for (const question of ready?.filter(({ text }) => !asked.includes(text)) ?? [{}]) {
    rows.insertAdjacentHTML("beforeend", document.getElementById("question").innerHTML.replaceAll("__prefix__", count.value++));
    for (const name in question) rows.lastElementChild.querySelector(`[name$=-${name}]`).value = question[name];
  }
  rows.lastElementChild.querySelector("[name$=-text]").focus();
});

// A slot's menu lists its plain values. Its last option makes room for a constraint, such as ">= 4".
document.addEventListener("change", ({ target }) => {
  if (!target.matches(".slots select") || target.selectedIndex < target.length - 1) return;
  const box = Object.assign(document.createElement("input"), { name: target.name, placeholder: "a|b, != a or >= a" });
  box.dataset.own = target.dataset.own;
  target.replaceWith(box);
  box.focus();
});
