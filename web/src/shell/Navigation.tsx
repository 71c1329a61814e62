import { Keyboard, LogOut, Moon, Sun, UserRound } from "lucide-react";
import { useRef, useState } from "react";
import { useMe } from "../api/me.ts";
import { chosenWorkgroup } from "../api/session.ts";
import { useKey } from "../lib/keys.ts";
import { go, href, useRoute } from "../lib/route.ts";
import { printable } from "../lib/text.ts";
import { chooseTheme, useTheme } from "../lib/theme.ts";
import logo from "../logo.svg";
import { Choice, IconButton } from "../ui/controls.tsx";
import { pages } from "./pages.ts";
import { Shortcuts } from "./Shortcuts.tsx";
import { signOut } from "./signing.ts";

export function Navigation({ skip }: { skip: () => void }) {
  const me = useMe();
  const theme = useTheme();
  const other = theme === "dark" ? "light" : "dark";
  const { page, params } = useRoute();
  const [helping, setHelping] = useState(false);

  // Each page opens as it was left.
  const [left, setLeft] = useState<ReadonlyMap<string, string>>(new Map());
  const address = href(page, {}, params);
  if (left.get(page) !== address) setLeft(new Map(left).set(page, address));
  const addressOf = (name: string) => (name === page ? undefined : left.get(name)) ?? href(name);

  const previous = useRef("");
  useKey((key) => {
    const target = previous.current === "g" ? pages.find((each) => each.key === key) : undefined;
    previous.current = key;
    if (target) go(addressOf(target.name));
    else if (key === "?") setHelping(true);
    else if (key === "/") document.querySelector<HTMLElement>("main :is(textarea, [type=search])")?.focus();
    else return false;
    return true;
  });

  return (
    <nav aria-label="Pages">
      <button className="skip" onClick={skip}>
        Skip to the page
      </button>
      <div className="brand">
        <img src={logo} alt="" />
        <span>Tarn</span>
      </div>
      <ul>
        {pages.map(({ name, title, icon: Icon }) => (
          <li key={name}>
            <a href={addressOf(name)} aria-current={name === page ? "page" : undefined} aria-label={title}>
              <Icon />
              <span>{title}</span>
            </a>
          </li>
        ))}
      </ul>
      <div className="account">
        {me.workgroups.length > 1 && (
          <Choice
            label="Workgroup"
            value={chosenWorkgroup.get() ?? ""}
            options={me.workgroups}
            onChange={chosenWorkgroup.set}
          />
        )}
        <div className="who" title={me.roles.join(", ")}>
          <UserRound />
          <span>{printable(me.principal)}</span>
        </div>
        <div className="row">
          <IconButton
            icon={other === "dark" ? Moon : Sun}
            label={`Use the ${other} theme`}
            onClick={() => chooseTheme(other)}
          />
          <IconButton icon={Keyboard} label="Keyboard shortcuts (?)" onClick={() => setHelping(true)} />
          <IconButton icon={LogOut} label="Sign out" onClick={() => void signOut()} />
        </div>
      </div>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </nav>
  );
}
