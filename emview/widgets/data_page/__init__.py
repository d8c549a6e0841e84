"""The parts of the Data page."""

STYLE = """<style>
.st-key-roles-bar, .st-key-plot-bar { min-height: 2.5rem; }
/* Half of this page is as narrow as a phone, where the player would choose its own height. */
@media (min-width: 641px) { .st-key-picture .em-panel { height: var(--height); } }
</style>"""
