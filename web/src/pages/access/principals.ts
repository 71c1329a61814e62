import { useQuery } from "@tanstack/react-query";
import { records } from "../../api/results.ts";
import { read } from "../../api/run.ts";
import { ownMark, quoteName, quoteTable } from "../../lib/sql.ts";

export interface Principal {
  name: string;
  kind: "user" | "role";
  roles: string | null;
  policies: string | null;
}

/** Others than administrators get themselves and their roles. */
export function usePrincipals() {
  return useQuery({
    queryKey: ["principals"],
    async queryFn({ signal }): Promise<Principal[]> {
      type Row = Omit<Principal, "name" | "kind"> & { user_name?: string; role_name?: string };
      const { results } = await read(`SHOW USERS${ownMark}; SHOW ROLES`, signal);
      return results
        .flatMap((result) => records<Row>(result))
        .map(({ user_name: user, role_name: role, ...rest }) => ({
          ...rest,
          name: user ?? role ?? "",
          kind: user ? "user" : "role",
        }));
    },
  });
}

/** A row of EXPLAIN ACCESS. */
export interface Step {
  check: string;
  result: string;
  detail: string;
  remedy: string | null;
}

export const permissions = ["SELECT", "INSERT", "DELETE", "ALTER", "DROP", "DESCRIBE"];

export function explainSql(permission: string, table: string, principal: string): string {
  const known = permissions.find((each) => each === permission) ?? "SELECT";
  return `EXPLAIN ACCESS ${known} ON ${quoteTable(table)} FOR ${quoteName(principal)}`;
}
