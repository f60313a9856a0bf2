// Working a form of questions by keyboard. The help overlay lists the keys.
(() => {
  const form = document.querySelector("form[data-keys]");
  const help = document.getElementById("keys");
  document.getElementById("show-keys").addEventListener("click", () => help.showModal());
  if (!form) return;

  // The questions that have not been answered since the page was drawn.
  const left = [...form.querySelectorAll("[data-question]:not([data-tags])")];
  const markNext = () => left[0]?.classList.add("asking");
  let isLeaving = false;
  markNext();

  form.addEventListener("submit", () => (isLeaving = true));
  addEventListener("pageshow", () => (isLeaving = false));
  form.addEventListener("change", ({ target }) => {
    const question = target.type === "radio" && target.closest("[data-question]");
    if (!left.includes(question)) return;
    left.splice(left.indexOf(question), 1);
    question.classList.remove("asking");
    markNext();
  });

  function answer(number, focused) {
    const question = focused.closest("[data-question]") ?? left[0] ?? form.querySelector("[data-question]:not([data-tags])");
    const option = question?.querySelectorAll(".choices input")[number - 1];
    if (!option) return;
    option.checked = option.type === "radio" || !option.checked;
    for (const name of ["input", "change"]) option.dispatchEvent(new Event(name, { bubbles: true }));
    if (option.type !== "radio") return;
    focused.blur();
    if (!left.length) form.requestSubmit();
  }

  const click = (selector) => document.querySelector(selector)?.click();
  const actions = {
    "?": () => help.showModal(),
    s: () => click("[name=state_verdict]:not(:checked)"),
    a: () => click("[name=acts_verdict]:not(:checked)"),
    n: () => click("[data-add-act]"),
    t: () => form.querySelector("[data-tags] input")?.focus(),
    c: () => form.querySelector("[data-comment]")?.focus(),
    e: () => {
      const services = form.querySelector("details[open]") ?? form.querySelector("details");
      if (services) services.open = true;
      services?.querySelector("input, select")?.focus();
    },
    ArrowRight: () => click("#skip"),
    ArrowLeft: () => click("#back"),
  };

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (isLeaving || help.open || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return target.blur();
    const isTyping = target.matches("select, input:not([type=radio], [type=checkbox])");
    if (key === "Enter" && !target.matches("a, button, summary")) form.requestSubmit();
    else if (isTyping || (key.startsWith("Arrow") && target.type === "radio")) return;
    else if (/^[1-9]$/.test(key)) answer(Number(key), target);
    else if (key in actions) actions[key]();
    else return;
    event.preventDefault();
  });
})();
