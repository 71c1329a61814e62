import { createContext, use } from "react";

export interface Me {
  principal: string;
  roles: string[];
  workgroups: string[];
  administrator: boolean;
  /** An administrator is viewing the lake as this principal, and can change nothing. */
  viewed: boolean;
}

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("nobody is signed in");
  return me;
}
