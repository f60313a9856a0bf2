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
  // The start of an option's number, such as the 1 of 10, and its time-out.
  let typed = "";
  let typing = null;
  markNext();
  // Beside the conversation the form scrolls by itself. Below it, scrolling would hide what is judged.
  if (form.scrollHeight > form.clientHeight) left[0]?.scrollIntoView({ block: "nearest" });

  form.addEventListener("submit", () => (isLeaving = true));
  form.addEventListener("unsent", () => (isLeaving = false));
  addEventListener("pageshow", () => (isLeaving = false));
  form.addEventListener("change", ({ target }) => {
    const question = target.type === "radio" && target.closest("[data-question]");
    if (!left.includes(question)) return;
    left.splice(left.indexOf(question), 1);
    question.classList.remove("asking");
    markNext();
    left[0]?.scrollIntoView({ block: "nearest" });
  });

  function isInView(question) {
    const { top, bottom, height } = question.getBoundingClientRect();
    const edge = Math.min(innerHeight, form.querySelector(".actions").getBoundingClientRect().top);
    return height > edge || (top >= Math.max(form.getBoundingClientRect().top, 0) - 1 && bottom <= edge + 1);
  }

  function type(key, focused) {
    const question = focused.closest("[data-question]") ?? left[0] ?? form.querySelector("[data-question]:not([data-tags])");
    if (!question) return;
    // No key answers a question that is out of sight.
    if (!typed && !isInView(question)) return question.scrollIntoView({ block: "nearest" });
    clearTimeout(typing);
    typed += key;
    const options = [...question.querySelectorAll("[data-key]")].filter((each) => each.dataset.key.startsWith(typed));
    const exact = options.find((each) => each.dataset.key === typed);
    if (key && options.some((each) => each !== exact)) return (typing = setTimeout(type, 700, "", focused));
    typed = "";
    if (exact) answer(exact, focused);
  }

  function answer(option, focused) {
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
    if (key === "Enter" && typed) type("", target);
    else if (key === "Enter" && !target.matches("a, button, summary")) form.requestSubmit();
    else if (isTyping || (key.startsWith("Arrow") && target.type === "radio")) return;
    else if (/^[\d-]$/.test(key)) type(key, target);
    else if (key in actions) actions[key]();
    else return;
    event.preventDefault();
  });
})();
