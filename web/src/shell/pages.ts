import { Bell, Database, Import, Search, ShieldCheck, SquareTerminal, type LucideIcon } from "lucide-react";
import { lazy, type ComponentType } from "react";
import { Access } from "../pages/access/Access.tsx";
import { Alerts } from "../pages/alerts/Alerts.tsx";
import { Explore } from "../pages/explore/Explore.tsx";
import { Sources } from "../pages/sources/Sources.tsx";
import { Tables } from "../pages/tables/Tables.tsx";

// The editor is a third of the console's weight.
const Sql = lazy(async () => ({ default: (await import("../pages/sql/Sql.tsx")).Sql }));

export interface PageEntry {
  name: string;
  title: string;
  icon: LucideIcon;
  /** After g, it goes there. */
  key: string;
  view: ComponentType;
}

export const pages: readonly PageEntry[] = [
  { name: "explore", title: "Explore", icon: Search, key: "e", view: Explore },
  { name: "sql", title: "SQL", icon: SquareTerminal, key: "q", view: Sql },
  { name: "alerts", title: "Alerts", icon: Bell, key: "a", view: Alerts },
  { name: "sources", title: "Sources", icon: Import, key: "s", view: Sources },
  { name: "tables", title: "Tables", icon: Database, key: "t", view: Tables },
  { name: "access", title: "Access", icon: ShieldCheck, key: "c", view: Access },
];
