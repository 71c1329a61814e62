import { Minus, Waypoints, X } from "lucide-react";
import { isIndicator, timelineOf } from "../../lib/indicators.ts";
import { go, here, useRoute } from "../../lib/route.ts";
import { cut, formatBrief, printable } from "../../lib/text.ts";
import { IconButton } from "../../ui/controls.tsx";
import type { Facet } from "./facets.ts";
import { addFilter, type Question } from "./state.ts";

interface Props {
  question: Question;
  facets: readonly Facet[];
  /** Those that could have a facet. */
  fields: readonly string[];
}

export function FacetList({ question, facets, fields }: Props) {
  const asked = useRoute().params.getAll("facet");
  const ask = (facet: string[]) => go(here({ facet }), true);
  return (
    <div className="facets">
      {facets.map(({ field, values }) => (
        <section key={field} aria-label={`Values of ${field}`}>
          <div className="row">
            <h3 className="grow">{printable(field)}</h3>
            {asked.includes(field) && (
              <IconButton
                icon={X}
                label={`Remove the facet ${field}`}
                onClick={() => ask(asked.filter((each) => each !== field))}
              />
            )}
          </div>
          <ul>
            {values.map(({ value, count }) => {
              const shown = printable(cut(value, 200)) || "(empty)";
              return (
                <li key={value}>
                  <i style={{ width: `${(100 * count) / (values[0]?.count ?? count)}%` }} />
                  <button
                    className="value"
                    title={`Only ${shown}`}
                    onClick={() => addFilter(question, { field, value, negated: false })}
                  >
                    <span>{shown}</span>
                    <b>{formatBrief(count)}</b>
                  </button>
                  <span className="tools">
                    {isIndicator(field, value) && (
                      <IconButton
                        icon={Waypoints}
                        label={`Timeline of ${shown}`}
                        onClick={() => go(timelineOf(value))}
                      />
                    )}
                    <IconButton
                      icon={Minus}
                      label={`Leave out ${shown}`}
                      onClick={() => addFilter(question, { field, value, negated: true })}
                    />
                  </span>
                </li>
              );
            })}
          </ul>
        </section>
      ))}
      <select aria-label="Add a facet" value="" onChange={(event) => ask([event.target.value, ...asked])}>
        <option value="">Add a facet…</option>
        {fields
          .filter((field) => !facets.some((facet) => facet.field === field))
          .map((field) => (
            <option key={field} value={field}>
              {printable(field)}
            </option>
          ))}
      </select>
    </div>
  );
}
