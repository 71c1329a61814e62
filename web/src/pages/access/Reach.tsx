import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { records } from "../../api/results.ts";
import { useAnswer } from "../../api/run.ts";
import { href } from "../../lib/route.ts";
import { ownMark } from "../../lib/sql.ts";
import { formatCount, printable } from "../../lib/text.ts";
import { Badge, IconButton } from "../../ui/controls.tsx";
import { Section, Table } from "../../ui/layout.tsx";
import { Await } from "../../ui/States.tsx";
import { explainSql, type Step } from "./principals.ts";

const pageSize = 50;

interface Props {
  title: string;
  pairs: { table: string; principal: string }[];
  varying: "table" | "principal";
}

export function Verdict({ step }: { step: Step }) {
  if (step.result !== "allowed") return <Badge tone="bad">Denied</Badge>;
  return /^(every row and column|both locks)/.test(step.detail) ? (
    <Badge tone="good">Allowed</Badge>
  ) : (
    <Badge tone="warn">In part</Badge>
  );
}

/** The lake's own decision for each pair, so roles, tags, denials and hybrid mode all count. */
export function Reach({ title, pairs, varying }: Props) {
  const [start, setStart] = useState(0);
  const shown = pairs.slice(start, start + pageSize);
  const query = useAnswer(
    shown.map(({ table, principal }) => explainSql("SELECT", table, principal)).join(`${ownMark};\n`),
    shown.length > 0,
  );
  const paging = pairs.length > pageSize && (
    <>
      <span className="push faint">
        {formatCount(start + 1)} to {formatCount(start + shown.length)} of {formatCount(pairs.length)}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous"
        disabled={start === 0}
        onClick={() => setStart(start - pageSize)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next"
        disabled={start + pageSize >= pairs.length}
        onClick={() => setStart(start + pageSize)}
      />
    </>
  );
  if (shown.length === 0) return null;
  return (
    <Section title={title} aside={paging}>
      <Await query={query} what="decisions">
        {({ results }) => (
          <div className="framed">
            <Table label={title} head={[varying === "table" ? "Table" : "Principal", "SELECT", "Detail"]}>
              {shown.map((pair, index) => {
                const result = results[index];
                const step = result && records<Step>(result).at(-1);
                return (
                  step && (
                    <tr key={pair[varying]} className="linked">
                      <td>
                        <a href={href("access", { tab: "why", ...pair })}>{printable(pair[varying])}</a>
                      </td>
                      <td>
                        <Verdict step={step} />
                      </td>
                      <td className="wide faint">{printable(step.detail)}</td>
                    </tr>
                  )
                );
              })}
            </Table>
          </div>
        )}
      </Await>
    </Section>
  );
}
