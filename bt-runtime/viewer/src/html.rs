//! Puts the page's parts together into one file.

use std::format;
use std::string::String;

/// Each after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/dom.js"),
    include_str!("page/tree.js"),
    include_str!("page/recording.js"),
    include_str!("page/reasons.js"),
    include_str!("page/wording.js"),
    include_str!("page/game.js"),
    include_str!("page/camera.js"),
    include_str!("page/stage.js"),
    include_str!("page/timeline.js"),
    include_str!("page/panel.js"),
    include_str!("page/session.js"),
    include_str!("page/finder.js"),
    include_str!("page/roster.js"),
    include_str!("page/link.js"),
    include_str!("page/save.js"),
    include_str!("page/main.js"),
];

/// The page, with the JSON of an update. Without one, it asks its server.
pub fn page(recording: Option<&str>) -> String {
    // The modules become one, so that there is nothing to fetch.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    format!(
        "{markup}<style>\n{style}</style>\n\
         <script type=\"application/json\" id=\"recording\">{recording}</script>\n\
         <script>\n/*! d3-hierarchy\n{licence}*/\n{layout}</script>\n\
         <script type=\"module\">\n{script}</script>\n",
        markup = include_str!("page/index.html"),
        style = include_str!("page/style.css"),
        // JSON has `<` only inside strings, where `</script>` or `<!--` would end or derail the element.
        recording = recording.map_or("null".into(), |update| format!("[{update}]").replace('<', "\\u003c")),
        licence = include_str!("page/vendor/d3-hierarchy.LICENSE"),
        layout = include_str!("page/vendor/d3-hierarchy.min.js"),
        script = lines.flat_map(|line| [line, "\n"]).collect::<String>(),
    )
}
