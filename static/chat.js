// Sending messages so that none is lost or doubled. The server draws the conversation.
const chat = document.getElementById("chat");
const input = document.getElementById("message");
const notice = document.getElementById("notice");
const scroller = document.getElementById("scroll");
const connection = document.getElementById("connection");
const OUTBOX = `outbox:${chat.dataset.key}`;
const DRAFT = `draft:${chat.dataset.key}`;
// Messages that the server has not yet shown or refused, by their keys. It survives a reload.
const outbox = JSON.parse(sessionStorage.getItem(OUTBOX) ?? "{}");
let socket = null;

function remember() {
  sessionStorage.setItem(OUTBOX, JSON.stringify(outbox));
  sessionStorage.setItem(DRAFT, input.value);
}

function send(message) {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  const key = "m" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  // Far past the server's limit it would close the socket, and not say why.
  if (message.length > 20000) return tell("That message is too long.");
  outbox[key] = message;
  input.value = "";
  remember();
  tell(socket ? "" : "Your message will be sent as soon as the connection is back.");
  socket?.send(JSON.stringify({ key, message }));
}

function tell(text) {
  const line = Object.assign(document.createElement("p"), { className: "notice warning", textContent: text });
  notice.replaceChildren(...(text ? [line] : []));
}

document.getElementById("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send(input.value);
});
input.addEventListener("input", remember);

chat.addEventListener("click", ({ target }) => {
  if (target.matches(".opener")) {
    send(target.textContent);
    input.focus();
  }
  if (target.dataset.retry) socket?.send(JSON.stringify({ retry: Number(target.dataset.retry) }));
});

chat.addEventListener("htmx:wsOpen", (event) => {
  socket = event.detail.socketWrapper;
  connection.textContent = "connected";
  tell("");
  for (const [key, message] of Object.entries(outbox)) socket.send(JSON.stringify({ key, message }));
});

chat.addEventListener("htmx:wsClose", () => {
  socket = null;
  connection.textContent = "reconnecting…";
});

chat.addEventListener("htmx:wsAfterMessage", () => {
  for (const turn of chat.querySelectorAll(".turn")) delete outbox[turn.dataset.key];
  const refused = notice.querySelector("[data-refused]")?.dataset.refused;
  if (refused in outbox) {
    input.value ||= outbox[refused];
    delete outbox[refused];
  }
  remember();
  scroller.scrollTop = scroller.scrollHeight;
});

// htmx's own back-off grows to a minute, which is too long for someone who is waiting.
htmx.config.wsReconnectDelay = (attempts) => Math.min(300 * 2 ** attempts, 4000) * (0.5 + Math.random());
input.value = sessionStorage.getItem(DRAFT) ?? "";
scroller.scrollTop = scroller.scrollHeight;
