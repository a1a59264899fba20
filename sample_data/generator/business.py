"""An annual report and two manuals."""

from layout_report.sample_data.generator import drawings
from layout_report.sample_data.generator.document import Document, numbered
from layout_report.sample_data.generator.prose import Prose
from layout_report.sample_data.generator.styles import corporate

_YEARS = "Millions|2024|2023|2022|2021"


def annual_report() -> Document:
    header, style = "Quillhaven Ferries  |  Annual Report 2024", corporate("#17527a", "#d5e2ea")
    report = Document("annual_report", "financial_reports", header, "Strategic report", style, Prose("report"))

    page = report.new_page()
    page.title("A year of steady crossings")
    page.figure(drawings.harbour, 270, "The first of three battery ferries leaves the north quay.")
    left, right = page.split(2)
    left.section("Letter from the chair", 3, 3)
    left.section("Our strategy", 2)
    left.fill()
    right.heading("Highlights")
    right.items("••••", sentences=1)
    right.table("Table 1. The year in brief", "Millions|2024|2023", "Fares;Freight;Profit;Investment;Net debt")
    right.fill()

    page = report.new_page()
    page.footnotes("¹ Figures for 2021 and 2022 are restated for the sale of the towage business.")
    page.title("Financial review")
    left, right = page.split(2)
    left.section("Revenue and demand", 3, 2)
    right.figure(drawings.bars, 205, "Figure 1. Revenue by business, 2019 to 2024")
    page.y = max(left.y, right.y)
    page.table("Table 2. Revenue by route¹", _YEARS, "Northern isles;Sound crossing;Estuary;Night freight;Charters")
    left, right = page.split(2)
    left.section("Operating costs", 3)
    left.fill()
    right.figure(drawings.ring, 160, "Figure 2. Share of operating profit")
    right.section("Outlook")
    right.fill()

    page = report.new_page()
    page.footnotes("² Before exceptional items.", "³ Includes leases of vessels and berths.")
    page.section("Income and cash flow", 4)
    page.table("Table 3. Income²", _YEARS, "Ticket sales;Freight;Sales on board;Fuel;Wages;Port dues;Depreciation;Tax")
    page.paragraphs(3)
    page.table("Table 4. Cash flow³", _YEARS, "From operations;New vessels;Disposals;Interest;Dividends;Loans repaid")
    page.section("Dividend")
    page.fill()

    left, right = report.new_page().split(2)
    left.section("The fleet", 3, 3)
    left.table("Table 5. Distance sailed", "Thousand km|2024|2023", "Battery;Hybrid;Diesel;Chartered")
    left.section("People and safety")
    left.fill()
    right.footnotes("⁴ Risks are listed in no particular order.")
    right.section("Principal risks⁴", 2)
    right.items(numbered(4), sentences=1)
    right.table("Table 6. Emissions", "Kilotonnes|2024|2023", "At sea;In port;Terminals;Suppliers;Travel")
    right.fill()

    page = report.new_page()
    page.section("Balance sheet", 3)
    page.table("Table 7. Assets", _YEARS, "Vessels;Terminals;Software;Fuel and spares;Receivables;Cash")
    page.table("Table 8. Liabilities", _YEARS, "Bank loans;Leases;Pensions;Payables;Fares paid in advance")
    page.section("Notes to the accounts", 3)
    page.items(["(a)", "(b)", "(c)"])
    page.fill()
    return report


def pump_manual() -> Document:
    header, style = "Brindlewick P40 circulation pump", corporate("#1d6b57", "#d8e8e1")
    manual = Document("pump_manual", "manuals", header, "Installation and service", style, Prose("manual"), margin=90)
    steps = Prose("steps")

    page = manual.new_page()
    page.title("Installing the P40 pump")
    page.paragraphs(3)
    page.figure(drawings.rotor, 240, "Figure 1. Inlet (10), housing (12), impeller (14) and shaft (16)")
    page.section("1  Before you begin", 2)
    page.items("••••", steps)
    page.heading("2  Mounting")
    page.items(numbered(5), steps)
    page.table("Table 1. Sizes", "Model|Length|Thread", "P40-15|130 mm|G 1;P40-25|180 mm|G 1½;P40-32|180 mm|G 2")

    page = manual.new_page()
    page.footnotes("¹ Measured with clean water at 20 °C.")
    page.section("3  Connecting the pipes", 3)
    page.items(numbered(6), steps)
    page.table("Table 2. Flow by speed¹", "Litres a minute|Low|Medium|High", "P40-15;P40-25;P40-32;P40-50")
    page.section("4  First start", 2)
    page.items(numbered(5), steps)
    page.section("4.1  In daily use")
    page.fill()

    page = manual.new_page()
    page.section("5  Yearly service", 2)
    page.figure(drawings.flow("Isolate", "Drain", "Inspect", "Refill"), 70, "Figure 2. The order of work")
    page.items(numbered(7), steps)
    page.heading("6  Finding faults")
    faults = (
        "No flow|Air in the housing|Open the vent;Rattling|Worn bearing|Replace the cartridge;"
        "Drips at the shaft|Damaged seal|Fit a new seal;Stops when warm|Blocked filter|Rinse the filter"
    )
    page.table("Table 3. Common faults", "Symptom|Likely cause|Remedy", faults)
    page.items("•••", steps)
    page.fill()
    return manual


def heat_store_guide() -> Document:
    header, style = "Ottermere H2 heat store", corporate("#8a3d22", "#f0dfd5")
    guide = Document("heat_store_guide", "manuals", header, "Owner's guide", style, Prose("manual"))
    steps = Prose("steps")

    page = guide.new_page()
    page.title("Caring for your heat store")
    page.figure(drawings.flow("Collector", "Pump", "Heat store", "Radiators"), 90, "Figure 1. How the heat travels")
    left, right = page.split(2)
    left.section("How it works", 3, 3)
    left.heading("Safety first")
    left.items("•••••", steps)
    left.fill()
    right.section("Setting up", 2)
    right.items(numbered(6), steps)
    right.fill()

    left, right = guide.new_page().split(2)
    left.section("Every month", 2)
    left.items(numbered(5), steps)
    left.section("Before winter")
    left.fill()
    right.footnotes("¹ More often where the water is hard.")
    right.figure(drawings.rotor, 200, "Figure 2. The pump, with its cover off")
    right.section("Cleaning the pump¹", 2)
    right.items(numbered(5), steps)
    right.fill()

    page = guide.new_page()
    page.section("Draining the system", 3)
    page.items(numbered(6), steps)
    parts = "Inlet filter|F-210|Yearly;Shaft seal|S-044|Every 3 years;Anode|A-118|Every 5 years"
    page.table("Table 1. Spare parts", "Part|Order number|Replace", parts)
    page.section("Storage and disposal", 3)
    page.items("••••", steps)
    page.fill()
    return guide
