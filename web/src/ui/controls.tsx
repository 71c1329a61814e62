import { Check, Copy, Search, type LucideIcon } from "lucide-react";
import { useEffect, useState, type ComponentProps, type ReactNode } from "react";
import { go, here, useParam } from "../lib/route.ts";
import { caption } from "../lib/text.ts";

type IconButtonProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" className="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({
  label,
  text,
  icon = Copy,
}: {
  label: string;
  text: () => string;
  icon?: LucideIcon;
}) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 1500) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  // Browsers have no clipboard for a page that came over plain HTTP from another machine.
  if (!isSecureContext) return null;
  const copy = () => void navigator.clipboard.writeText(text()).then(() => setCopied(true));
  return <IconButton icon={copied ? Check : icon} label={copied ? "Copied" : label} onClick={copy} />;
}

interface FilterBoxProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function FilterBox({ label, value, onChange }: FilterBoxProps) {
  return (
    <div className="filter-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

/** A filter box whose text is a parameter of the address. */
export function ParamFilter({ label, param }: { label: string; param: string }) {
  return (
    <FilterBox
      label={label}
      value={useParam(param)}
      onChange={(value) => go(here({ [param]: value }), true)}
    />
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Each is a value, or a value and its caption. */
  options: readonly (string | readonly [string, string])[];
  onChange: (value: string) => void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps) {
  const pairs = options.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  // An address may name one that is not on offer.
  if (!pairs.some(([each]) => each === value)) pairs.unshift([value, value || "Choose…"]);
  return (
    <label className="choice">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        {pairs.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TabsProps<T extends string> {
  label: string;
  names: readonly T[];
  current: T;
  onChoose: (name: T) => void;
  captions?: Partial<Record<T, string>>;
}

export function Tabs<T extends string>({ label, names, current, onChoose, captions }: TabsProps<T>) {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {names.map((name) => (
        <button key={name} aria-pressed={name === current} onClick={() => onChoose(name)}>
          {captions?.[name] ?? caption(name)}
        </button>
      ))}
    </div>
  );
}

/** The address's `tab`, or the first of `names`. */
export function useTab<T extends string>(names: readonly [T, ...T[]]): T {
  const tab = useParam("tab");
  return names.find((name) => name === tab) ?? names[0];
}

export type Tone = "critical" | "bad" | "warn" | "good" | "accent" | "plain";

export function Badge({
  tone = "plain",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

const levelTones: Record<string, Tone> = { critical: "critical", high: "bad", medium: "warn" };

export function Level({ level }: { level: string }) {
  return <Badge tone={levelTones[level.toLowerCase()] ?? "plain"}>{caption(level)}</Badge>;
}
