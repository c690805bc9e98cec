// Shows the frames of tdscope's window in a notebook's cell, and sends it the user's input.
// app/window/embedded/embedded_screen.h is the other end.

const POINTER_MILLISECONDS = 25;
const LONE_MODIFIERS = ["Shift", "Control", "Alt", "Meta", "AltGraph", "CapsLock", "Dead", "Process", "Unidentified"];

// A Mac's Command key does what Control does in the window.
const modifiersOf = (event) => ({ shift: event.shiftKey, control: event.ctrlKey || event.metaKey, alt: event.altKey });

function make(tag, parent, style) {
  const element = parent.appendChild(document.createElement(tag));
  element.style.cssText = style;
  return element;
}

// Only the latest move matters, and a kernel that is busy would have to work through them all.
function thinned(send, merge) {
  let waiting = null;
  let timer = null;
  const flush = () => {
    if (waiting) send(waiting);
    timer = waiting && setTimeout(flush, POINTER_MILLISECONDS);
    waiting = null;
  };
  return {
    add(message) {
      waiting = waiting ? merge(waiting, message) : message;
      if (!timer) flush();
    },
    flush() {
      clearTimeout(timer);
      flush();
    },
  };
}

function relayPointer(canvas, keys, send) {
  const placeOf = (event) => {
    const box = canvas.getBoundingClientRect();
    const zoom = canvas.width / Number(canvas.dataset.scale) / box.width;
    return { x: (event.clientX - box.left) * zoom, y: (event.clientY - box.top) * zoom, ...modifiersOf(event) };
  };
  const moves = thinned(send, (_, later) => later);
  const turns = thinned(send, (earlier, later) => ({ ...later, dx: earlier.dx + later.dx, dy: earlier.dy + later.dy }));
  let buttons = 0;
  const point = (event) => {
    const message = { kind: "pointer", ...placeOf(event), buttons: event.buttons };
    if (event.type === "pointerdown") {
      canvas.setPointerCapture(event.pointerId);
    } else if (!canvas.hasPointerCapture(event.pointerId) && buttons === 0) {
      message.buttons = 0; // they were pressed elsewhere on the page
    }
    if (message.buttons === buttons) return moves.add(message);
    buttons = message.buttons;
    moves.flush();
    send(message);
  };
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) canvas.addEventListener(type, point);
  canvas.addEventListener("pointerleave", () => {
    moves.flush();
    send({ kind: "leave" });
  });
  for (const type of ["mousedown", "dblclick", "contextmenu"]) {
    canvas.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
      keys.focus({ preventScroll: true });
    });
  }
  const turn = (event) => {
    if (!keys.matches(":focus")) return; // until the window is clicked, the wheel scrolls the notebook
    event.preventDefault();
    const eighths = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? -1 : -40;
    const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => Math.round(delta * eighths));
    turns.add({ kind: "wheel", ...placeOf(event), dx, dy });
  };
  canvas.addEventListener("wheel", turn, { passive: false });
}

// A text area that nobody sees has the focus, since only such a one is given pastes and composed text.
function relayKeys(keys, send) {
  keys.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Escape" && event.shiftKey) return keys.blur();
    const modifiers = modifiersOf(event);
    const isPaste = modifiers.control && event.key.toLowerCase() === "v";
    // AltGr, and a Mac's Option key, type characters that then come as input.
    const isTyped = event.getModifierState("AltGraph") || (event.altKey && /^Mac/.test(navigator.platform) && event.key.length === 1);
    if (isPaste || isTyped || event.isComposing || LONE_MODIFIERS.includes(event.key)) return;
    event.preventDefault();
    send({ kind: "key", key: event.key, ...modifiers });
  });
  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    event.stopPropagation();
    send({ kind: "paste", text: event.clipboardData.getData("text/plain") });
  });
  const type = (event) => {
    if (event.isComposing || !keys.value) return;
    send({ kind: "text", text: keys.value });
    keys.value = "";
  };
  keys.addEventListener("input", type);
  keys.addEventListener("compositionend", type);
}

// A page that came by plain HTTP from another machine has no navigator.clipboard.
function copy(keys, text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  keys.value = text;
  keys.select();
  document.execCommand("copy");
  keys.value = "";
}

async function draw(canvas, frame, buffers) {
  const pictures = await Promise.all(
    frame.patches.map((patch, i) => createImageBitmap(new Blob([buffers[i]], { type: patch.type }))),
  );
  if (canvas.width !== frame.width || canvas.height !== frame.height) {
    Object.assign(canvas, { width: frame.width, height: frame.height });
  }
  canvas.dataset.scale = frame.scale;
  canvas.style.width = `${frame.width / frame.scale}px`;
  const context = canvas.getContext("2d", { alpha: false });
  frame.patches.forEach((patch, i) => {
    context.drawImage(pictures[i], patch.x, patch.y);
    pictures[i].close();
  });
  canvas.dataset.frame = frame.number;
}

function render({ model, el }) {
  const send = (message) => model.send(message);
  // The strip below the canvas holds the grip by which the box is resized.
  const GRIP = 12;
  const box = make("div", el, "position: relative; width: 100%; height: 0; overflow: hidden; resize: vertical");
  box.className = "tdscope-view";
  box.dataset.lmSuppressShortcuts = "true";
  const canvas = make("canvas", box, "display: block; max-width: 100%; touch-action: none");
  const keys = make("textarea", box, "position: absolute; top: 0; width: 1px; height: 1px; opacity: 0; resize: none");
  keys.ariaLabel = "tdscope. Shift+Escape leaves it";
  const hidesStill = document.createElement("style");
  hidesStill.textContent = `img.${model.get("name")} { display: none !important }`;
  relayPointer(canvas, keys, send);
  relayKeys(keys, send);

  let isAttached = false;
  let toldSize = "";
  const tellSize = () => {
    if (box.clientWidth === 0) return;
    const height = hidesStill.isConnected ? box.clientHeight - GRIP : model.get("height");
    const size = { kind: "resize", width: box.clientWidth, height, scale: window.devicePixelRatio };
    if (toldSize !== JSON.stringify(size)) send(size);
    toldSize = JSON.stringify(size);
    if (!isAttached) send({ kind: "attach" });
    isAttached = true;
  };
  const sizes = new ResizeObserver(tellSize);
  sizes.observe(box);

  const take = async (message, buffers) => {
    if (message.kind === "frame") {
      await draw(canvas, message, buffers).finally(() => send({ kind: "confirm", number: message.number }));
      if (hidesStill.isConnected) return;
      document.head.appendChild(hidesStill);
      box.style.height = `${model.get("height") + GRIP}px`;
    } else if (message.kind === "cursor") {
      canvas.style.cursor = message.name;
    } else if (message.kind === "copy") {
      await copy(keys, message.text);
    } else if (message.kind === "closed") {
      end();
    }
  };
  let inTurn = Promise.resolve();
  const listen = (message, buffers) => (inTurn = inTurn.then(() => take(message, buffers)).catch(console.error));
  model.on("msg:custom", listen);

  function end() {
    model.off("msg:custom", listen);
    sizes.disconnect();
    hidesStill.remove();
    box.remove();
  }
  return end;
}

export default { render };
