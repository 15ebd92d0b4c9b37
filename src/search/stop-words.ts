/** English function words and the pieces that contractions break into. They are never indexed. */
export const STOP_WORDS = new Set(
  `a about above after again all also am an and any are aren as at be because been before being below between
  both but by can cannot could couldn d did didn do does doesn doing don down during each else few for from
  further had hadn has hasn have haven having he her here hers him his how i if in into is isn it its itself
  just ll m may me might more most must my myself no nor not now of off on once only or other our ours out over
  own please re s same shall she should shouldn so some such t than that the their theirs them then there these
  they this those through to too under until up us ve very was wasn we were weren what when where which while
  who whom whose why will with won would wouldn you your yours`.split(/\s+/),
);
