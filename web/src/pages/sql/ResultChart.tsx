import { ChartColumn } from "lucide-react";
import { useMemo } from "react";
import type { Result } from "../../api/results.ts";
import { filledLeaves } from "../../api/values.ts";
import { go, here, useParam } from "../../lib/route.ts";
import { counted } from "../../lib/text.ts";
import { Chart } from "../../ui/chart/Chart.tsx";
import { Choice } from "../../ui/controls.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { Empty } from "../../ui/States.tsx";
import { isTimeline, mostNames, toDrawing } from "./drawing.ts";

const none = "-";
/** Numbers that name something, and so have no sum. */
const labelling = /(^|[._])(port|u?id|code|status|time|year)$/i;

export function ResultChart({ result }: { result: Result }) {
  const leaves = useMemo(() => filledLeaves(result).filter(({ column }) => !column.children), [result]);
  const numbers = leaves.filter(({ column }) => column.kind === "number");
  const texts = leaves.filter((leaf) => !numbers.includes(leaf) && !isTimeline(leaf));
  const chosen = (asked: string, among: typeof leaves, usual: (typeof leaves)[number] | undefined) =>
    asked === none ? undefined : (among.find(({ name }) => name === asked) ?? usual);
  // A few columns are an aggregate; many are events, which are best counted.
  const few = leaves.length <= 6;
  const x = chosen(useParam("x"), leaves, leaves.find(isTimeline) ?? texts[0] ?? leaves[0]);
  const y = chosen(
    useParam("y"),
    numbers,
    few ? numbers.findLast((leaf) => leaf !== x && !labelling.test(leaf.name)) : undefined,
  );
  const split = chosen(
    useParam("split"),
    leaves,
    leaves.length === 3 ? texts.find((leaf) => leaf !== x) : undefined,
  );
  const kind = useParam("kind") === "lines" ? "lines" : "bars";
  const drawn = useMemo(
    () => x && toDrawing(result.rows, { x, y, split }, kind),
    [result, x, y, split, kind],
  );
  const set = (name: string) => (value: string) => go(here({ [name]: value }), true);
  const names = (among: typeof leaves) => among.map(({ name }) => name);
  return (
    <Scroll label="Chart" padded>
      <div className="row wrap">
        <Choice
          label="Kind"
          value={drawn?.drawing.kind ?? kind}
          options={[
            ["bars", "Bars"],
            ["lines", "Lines"],
          ]}
          onChange={set("kind")}
        />
        <Choice label="Across" value={x?.name ?? ""} options={names(leaves)} onChange={set("x")} />
        <Choice
          label="Sum of"
          value={y?.name ?? none}
          options={[[none, "rows"], ...names(numbers)]}
          onChange={set("y")}
        />
        <Choice
          label="Split by"
          value={split?.name ?? none}
          options={[[none, "nothing"], ...names(leaves)]}
          onChange={set("split")}
        />
      </div>
      {drawn && drawn.drawing.x.length > 0 ? (
        <Chart
          label="The result as a chart"
          drawing={drawn.drawing}
          height={320}
          caption={
            drawn.leftOut > 0 ? `The largest ${mostNames}; ${counted(drawn.leftOut, "other")} left out` : ""
          }
        />
      ) : (
        <Empty icon={ChartColumn} title="Nothing to draw">
          <p>A chart needs a column of times or names, and perhaps one of numbers.</p>
        </Empty>
      )}
    </Scroll>
  );
}
