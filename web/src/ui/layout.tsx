import { useEffect, type ReactNode } from "react";

export function Page({ title, bar, children }: { title: string; bar?: ReactNode; children: ReactNode }) {
  useEffect(() => {
    document.title = `${title} · Tarn`;
  }, [title]);
  return (
    <>
      <div className="page-bar">
        <h1>{title}</h1>
        {bar}
      </div>
      {children}
    </>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="section">
      <div className="row">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** What scrolls must be reachable by keyboard, even if nothing in it takes the focus. */
export function Scroll({
  label,
  padded = false,
  children,
}: {
  label: string;
  padded?: boolean;
  children: ReactNode;
}) {
  return (
    <div className={padded ? "scroll padded" : "scroll"} role="region" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

/** Pairs without a value are left out. */
export function Facts({ large = false, pairs }: { large?: boolean; pairs: [string, ReactNode][] }) {
  return (
    <dl className={large ? "figures" : "facts"}>
      {pairs
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface TableProps {
  label: string;
  /** A name that starts with # is of a column of numbers. */
  head: readonly ReactNode[];
  children: ReactNode;
}

/** For a few hundred rows at most. */
export function Table({ label, head, children }: TableProps) {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {head.map((name, index) => {
            const numeric = typeof name === "string" && name.startsWith("#");
            return (
              <th key={index} scope="col" className={numeric ? "number" : undefined}>
                {numeric ? name.slice(1) : name}
              </th>
            );
          })}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
