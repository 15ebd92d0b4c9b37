/** What is known of the built-in elements. Upstream's registry is not published, so this is a lower bound. */

const words = (text: string) => text.split(/\s+/);
const family = (root: string, parts: string) => [root, ...words(parts).map((part) => root + part)];

export const NOT_ON_WEB = new Set(words("Frame BlurView WebView Video"));
export const TEXT_INPUTS = new Set(words("Input InputField TextArea"));

export const BUILT_IN_ELEMENTS = new Set([
  ...NOT_ON_WEB,
  ...TEXT_INPUTS,
  ...words(`View SafeArea AppScreen Section Page Text Image Svg Button Pressable ActionButton AsyncBoundary
    ScrollView List ResponsiveGrid ListView FeedList Sortable Swiper ViewPager ScrollArea LazyComponent
    SwipeAction SwipeDisplay SwipeActions Slot Outlet`),
  ...family("Refresh", "Header"),
  ...family("ScrollCoordinator", "Header Toolbar Slot"),
  ...family("Overlay", "Panel"),
  ...family("Checkbox", "Indicator"),
  ...family("Switch", "Track Thumb"),
  ...family("Radio", "Group Indicator"),
  ...family("Form", "Field Submit"),
  ...family("Dialog", "Trigger View Backdrop Content Close"),
  ...family("Sheet", "View Backdrop Content Handle"),
  ...family("Popover", "Trigger Anchor Positioner Content Arrow"),
  ...family("Draggable", "Area"),
]);

const PROPERTIES_BY_TYPE = {
  Bool: `accessibility_element flatten text_selection auto_size disabled pending preserve_content composing
    focused enable_scroll_bar bounces ios_auto_correct ios_spell_check enable_scroll enable_nested_scroll
    need_visible_item_info item_recyclable enabled loop enable_refresh android_always_overscroll
    header_over_slot visible checked show click_to_close enable_debug experimental muted`,
  Int: `max_length selection_start selection_end max_lines line_spacing span_count lower_threshold_item_count
    scroll_event_throttle item_estimated_main_axis_size_px item_width initial_select_index estimated_width
    estimated_height level placement_offset`,
  Float: "granularity volume speed time_update_interval",
  String: `id class label value placeholder alt name accessibility_label accessibility_trait data_test_id
    progress_label loading_label error_label input_type`,
};

const PROPERTY_TYPES = new Map(
  Object.entries(PROPERTIES_BY_TYPE).flatMap(([type, names]) =>
    words(names).map((name) => [name, type] as const),
  ),
);

const PAYLOADS = new Map([
  ...[...TEXT_INPUTS].map((tag) => [`${tag}.on_input`, "String"] as const),
  ["Checkbox.on_change", "Bool"],
  ["Switch.on_change", "Bool"],
  ["RadioGroup.on_change", "String"],
  ["ViewPager.on_change", "Int"],
]);

export function propertyType(property: string): string | undefined {
  return PROPERTY_TYPES.get(property);
}

/** The types that an event hands to its handler, or nothing if that is not known. */
export function eventPayload(tag: string, event: string): string[] | undefined {
  const payload = PAYLOADS.get(`${tag}.${event}`);
  if (payload) return [payload];
  return event === "on_press" || event === "on_tap" ? [] : undefined;
}

export function isHandler(property: string): boolean {
  return property.startsWith("on_");
}

/** The first positional argument is the element's `value`. */
export function propertyName(argument: { name?: { text: string } }, index: number): string {
  return argument.name?.text ?? (index === 0 ? "value" : `argument_${index}`);
}
