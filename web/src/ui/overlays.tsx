import { useMutation, useQueryClient } from "@tanstack/react-query";
import { ChevronDown, X, type LucideIcon } from "lucide-react";
import { useEffect, useId, useRef, useState, type ReactNode } from "react";
import { useKey } from "../lib/keys.ts";
import { IconButton } from "./controls.tsx";
import { Scroll } from "./layout.tsx";
import { Problem } from "./States.tsx";

export function Dialog({
  title,
  held = false,
  onClose,
  children,
}: {
  title: string;
  /** It cannot be closed. */
  held?: boolean;
  onClose: () => void;
  children: ReactNode;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, textarea")?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={() => (held ? dialog.current?.showModal() : onClose())}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {!held && <IconButton icon={X} label="Close" onClick={onClose} />}
      </div>
      {children}
    </dialog>
  );
}

interface ConfirmProps<T> {
  title: string;
  /** The button's caption. */
  verb: string;
  act: (form: FormData) => Promise<T>;
  /** Without it, the dialog closes on success. */
  report?: (outcome: T) => ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that changes the lake, and then has every view read again. It stays until the outcome is known. */
export function Confirm<T>({ title, verb, act, report, onClose, children }: ConfirmProps<T>) {
  const client = useQueryClient();
  const action = useMutation({ mutationFn: act, onSuccess: () => report ?? close(true) });
  const close = (changed: boolean) => {
    if (changed) void client.invalidateQueries();
    onClose();
  };
  return (
    <Dialog title={title} held={action.isPending} onClose={() => close(!action.isIdle)}>
      {action.isSuccess && report ? (
        <div className="stack">
          {report(action.data)}
          <div className="row end">
            <button className="primary" autoFocus onClick={() => close(true)}>
              Done
            </button>
          </div>
        </div>
      ) : (
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (!action.isPending) action.mutate(new FormData(event.currentTarget));
          }}
        >
          {children}
          {action.isError && <Problem error={action.error} />}
          <div className="row end">
            <button type="button" disabled={action.isPending} onClick={() => close(!action.isIdle)}>
              Cancel
            </button>
            <button className="primary" aria-disabled={action.isPending}>
              {action.isPending ? "Working…" : verb}
            </button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

export function textIn(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value.trim() : "";
}

interface PopoverProps {
  icon?: LucideIcon;
  label: string;
  children: (close: () => void) => ReactNode;
}

export function Popover({ icon: Icon, label, children }: PopoverProps) {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" popoverTarget={id}>
        {Icon && <Icon />}
        {label}
        <ChevronDown className="faint" />
      </button>
      <div id={id} popover="auto" onBeforeToggle={(event) => setOpen(event.newState === "open")}>
        {open && children(() => document.getElementById(id)?.hidePopover())}
      </div>
    </>
  );
}

interface DrawerProps {
  label: string;
  heading: ReactNode;
  tools?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Beside the list that opened it, which stays usable. */
export function Drawer({ label, heading, tools, wide = false, onClose, children }: DrawerProps) {
  const drawer = useRef<HTMLElement>(null);
  const opener = useRef(document.activeElement);
  const close = () => {
    if (drawer.current?.contains(document.activeElement) && opener.current instanceof HTMLElement)
      opener.current.focus();
    onClose();
  };
  useKey((key) => {
    if (key === "Escape") close();
    return key === "Escape";
  });
  return (
    <aside ref={drawer} className={wide ? "drawer wide" : "drawer"} aria-label={label}>
      <div className="bar">
        <h2 className="grow">{heading}</h2>
        {tools}
        <IconButton icon={X} label="Close (Esc)" onClick={close} />
      </div>
      <Scroll label={`${label} details`} padded>
        {children}
      </Scroll>
    </aside>
  );
}
