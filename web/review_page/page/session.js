// The open record's state, kept the same as the server's, on which others may be working too.
import { call, signed } from "./api.js";
import { inBackground } from "./messages.js";

const RUNNING_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 3000;
export let state;
let timer, onChange;
// Counts requests, so that a slow reply cannot replace a later one.
let turn = 0, changes = 0;

export const path = (rest = "") => `records/${state.id}${rest}`;

export function begin(first, listener) {
  [state, onChange] = [first, listener];
  onChange();
  poll();
}

export function end() {
  clearTimeout(timer);
  turn += 1;
  state = undefined;
}

function poll() {
  clearTimeout(timer);
  if (state && !changes) timer = setTimeout(() => inBackground(refresh), state.running ? RUNNING_MILLISECONDS : IDLE_MILLISECONDS);
}

async function update(method, address, body) {
  clearTimeout(timer);
  const own = (turn += 1);
  const next = await call(method, address, body);
  if (own !== turn) return;
  state = next;
  onChange();
}

const refresh = () => update("GET", path()).then(poll, (error) => (error.status !== 401 && poll(), Promise.reject(error)));

export async function change(method, rest, body, query) {
  const address = await signed(path(rest), query);
  changes += 1;
  try {
    await update(method, address, body);
  } catch (error) {
    if (error.status === 409 && state) await update("GET", path());
    throw error;
  } finally {
    changes -= 1;
    poll();
  }
}
