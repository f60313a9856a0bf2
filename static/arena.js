// A message to two systems. It keeps its key until the server has it, so sending it again is safe.
(() => {
  const form = document.getElementById("composer");
  const { key, message } = form.elements;
  const renewKey = () => (key.value = crypto.getRandomValues(new Uint32Array(3)).join("-"));
  let sent = "";

  renewKey();
  message.addEventListener("input", renewKey);
  form.addEventListener("htmx:beforeRequest", () => (sent = message.value));
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (!detail.successful || document.querySelector("[data-refused]")) return;
    if (message.value === sent) message.value = "";
    renewKey();
    form.scrollIntoView({ block: "nearest" });
  });
})();
