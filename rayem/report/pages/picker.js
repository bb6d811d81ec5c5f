// A list to choose from, by a click, a tap, or typing and Enter.

// `choices` gives, for what has been typed, the options as { label, detail, value, current }.
function pick(button, prompt, choices, onPick) {
  const [dialog, field, list] = [$("picker"), $("typed"), $("options")];
  let [options, active] = [[], 0];
  const activate = (index) => {
    active = Math.max(Math.min(index, options.length - 1), 0);
    [...list.children].forEach((item, k) => (item.ariaSelected = k === active));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    field.setAttribute("aria-activedescendant", `option${active}`);
  };
  const take = (option) => {
    dialog.close();
    onPick(option.value);
  };
  field.oninput = () => {
    options = choices(field.value.trim());
    list.replaceChildren();
    options.forEach((option, k) => {
      const item = Object.assign(element("li", "", list), { id: `option${k}`, role: "option", onclick: () => take(option) });
      element("bdi", "label", item, option.label);
      if (option.detail) element("span", "", item, option.detail);
    });
    activate(field.value ? 0 : options.findIndex((option) => option.current));
  };
  dialog.onkeydown = (event) => {
    const keys = { ArrowDown: () => activate(active + 1), ArrowUp: () => activate(active - 1), Enter: () => options[active] && take(options[active]) };
    if (event.isComposing || !keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  };
  dialog.onclick = (event) => event.target === dialog && dialog.close(); // a click beside the list
  Object.assign(field, { value: "", placeholder: prompt, ariaLabel: prompt });
  dialog.showModal();
  const { right, bottom } = button.getBoundingClientRect();
  dialog.style.cssText = `--top: ${bottom + 4}px; left: ${Math.max(right - dialog.offsetWidth, 8)}px`;
  field.oninput();
  // On a phone, the field's keyboard would cover the list.
  (matchMedia("(pointer: coarse)").matches ? list : field).focus();
}
