"""A scientific paper, a law and a patent."""

from layout_report.sample_data.generator import drawings
from layout_report.sample_data.generator.document import Document, numbered
from layout_report.sample_data.generator.prose import Prose
from layout_report.sample_data.generator.styles import bookish

_CLAUSES = ("(a)", "(b)", "(c)", "(d)", "(e)")


def paper() -> Document:
    header, style = "Wave damping by reed beds on a tidal shore", bookish(13, "#17527a")
    article = Document("reed_bed_paper", "scientific_articles", header, "Preprint", style, Prose("paper"))

    page = article.new_page(header=False)
    page.title("Wave Damping by Reed Beds on a Tidal Shore: Two Winters of Field Measurements", "m")
    page.text("Text", "Coastal Processes Group, Institute of Imaginary Shores", style.body, "m")
    page.heading("Abstract", "m")
    page.paragraphs(6)
    page.y += 10
    left, right = page.split(2)
    left.footnotes("¹ The records and the code are available from the authors.")
    left.section("1  Introduction", 5, 4, 4)
    left.fill()
    right.figure(drawings.curves, 220, "Figure 1. Wave height falls faster in the dense bed than in the sparse one.")
    right.section("2  Site and instruments")
    right.fill()

    left, right = article.new_page().split(2)
    left.section("3  A model of drag", 4)
    left.formula(r"\dfrac{\partial (E c_g)}{\partial x} = -\dfrac{2}{3\pi}\,\rho\,C_D\,b\,N\,u^3", 1)
    left.paragraphs(4, 3)
    left.formula(r"H(x) = \dfrac{H_0}{1 + \beta x}", 2)
    left.section("3.1  Flexible stems", 4)
    left.formula(r"C_D = a + \left(\dfrac{R_0}{R}\right)^{\gamma}", 3)
    left.fill()
    right.footnotes("¹ Bursts with less than 20 cm of water were left out.")
    right.section("3.2  Fitting", 3)
    right.formula(r"L(\beta) = \sum_{i=1}^{n} w_i\,(H_i - \hat{H}_i)^2", 4)
    right.paragraphs(3)
    right.table("Table 1. The four transects.¹", "Transect|Stems|Height|Length", "North;Creek;Middle;South")
    right.fill()

    page = article.new_page()
    page.figure(drawings.tide, 200, "Figure 2. Water depth at the seaward gauge over three days in January.")
    left, right = page.split(2)
    left.section("4  Results", 4, 4)
    left.formula(r"\varepsilon = \sqrt{\langle (H - \hat{H})^2 \rangle}", 5)
    left.fill()
    right.paragraphs(4)
    right.figure(drawings.scatter, 230, "Figure 3. Predicted against measured wave height, for all transects.")
    right.fill()

    page = article.new_page()
    seasons = "Early autumn;Late autumn;Midwinter;After cutting;Spring"
    page.table("Table 2. Energy lost in the bed, by season.", "Season|North|Creek|Middle|South", seasons)
    left, right = page.split(2)
    left.footnotes("¹ One gauge was lost to ice in the second winter.", "² Stems were counted in five plots.")
    left.section("5  Discussion¹", 4, 3)
    left.formula(r"K = \dfrac{U\,T}{b}", 6)
    left.fill()
    right.section("5.1  Limits of the study²", 2)
    right.items("•••")
    right.section("5.2  Design guidance")
    right.fill()

    left, right = article.new_page().split(2)
    left.section("6  Conclusions", 5, 4)
    left.section("Appendix: shallow water", 3)
    left.formula(r"\omega^2 = g\,k\,\tanh(k h)", 7)
    left.fill()
    right.section("Future work", 4, 3)
    right.heading("References")
    right.items(numbered(8, "[{}]"), Prose("references"), sentences=1)
    return article


def law() -> Document:
    header, style = "Inland Moorings Act (c. 14)", bookish(14.5)
    act = Document("moorings_act", "laws_and_regulations", header, "Consolidated text", style, Prose("law"), margin=115)
    clauses = Prose("clauses")

    page = act.new_page(header=False)
    page.footnotes("¹ In force from the first day of April.", "² As amended by the Waterways (Fees) Order, article 3.")
    page.y += 30
    page.title("Inland Moorings Act", "m")
    page.text("Text", "An Act to provide for the licensing of moorings on rivers and canals.¹", style.body, "m")
    page.heading("PART 1: LICENCES", "m")
    page.section("1  Duty to hold a licence", 4, 3)
    page.section("2  Applications²", 2)
    page.items(_CLAUSES, clauses, sentences=1)
    page.section("3  Duration and renewal")
    page.fill()

    page = act.new_page()
    page.footnotes("¹ See section 12 for the meaning of “vessel”.", "² Inserted by the Harbours Act, schedule 2.")
    page.heading("PART 2: ENFORCEMENT", "m")
    page.section("4  Powers of entry¹", 4, 2)
    page.items(_CLAUSES[:4], clauses, sentences=1)
    page.section("5  Removal of vessels²", 4, 3)
    page.section("6  Appeals")
    page.fill()

    page = act.new_page()
    page.footnotes("¹ Fees are reviewed every third year.", "² Repealed in part.")
    page.section("7  Fees¹", 3)
    page.table("Schedule 1. Yearly fees", "Mooring|River|Canal|Basin", "Residential;Leisure;Trading;Visiting")
    page.section("8  Exemptions²", 2)
    page.items(_CLAUSES[:4], clauses, sentences=1)
    page.section("9  Regulations")
    page.fill()
    return act


def patent() -> Document:
    header, style = "Patent application XX 0 000 417 A1", bookish(13)
    filing = Document("impeller_patent", "patents", header, "Specimen", style, Prose("patent"))

    page = filing.new_page()
    page.title("Self-clearing impeller for a circulation pump")
    left, right = page.split(2)
    left.section("Abstract", 5)
    right.section("Technical field", 2, 2)
    page.y = max(left.y, right.y)
    page.figure(drawings.rotor, 360, "FIG. 1 is a section through the pump, seen along the shaft.")
    left, right = page.split(2)
    left.section("Background")
    left.fill()
    right.section("Summary of the invention")
    right.fill()

    page = filing.new_page()
    steps = drawings.flow("Sense load\n(102)", "Stop\n(104)", "Reverse\n(106)", "Resume\n(108)")
    page.figure(steps, 100, "FIG. 2 shows the steps of the clearing cycle.")
    left, right = page.split(2)
    left.section("Detailed description", 4, 4)
    left.formula(r"\tau = k\,\rho\,\omega^2 r^5", 1)
    left.fill()
    right.paragraphs(4)
    right.table("TABLE 1. Hours between blockages", "Vanes|Test A|Test B", "Straight;Swept;Swept, notched")
    right.section("Further embodiments")
    right.fill()

    left, right = filing.new_page().split(2)
    left.section("Industrial use", 4, 4)
    left.figure(drawings.rotor, 220, "FIG. 3 shows a second embodiment.")
    left.fill()
    right.heading("What is claimed is:")
    right.items(numbered(7), Prose("claims"), sentences=1)
    return filing
