package declared

// This file lets two public types carry what only keysweep's own packages may use. Each
// embeds one of these structs under an unexported name, so another module sees nothing of it.

// WithSettings is embedded in inventory.Inventory.
type WithSettings struct{ build func() Settings }

// SettingsFrom returns a WithSettings that calls build each time, so that callers share nothing.
func SettingsFrom(build func() Settings) WithSettings { return WithSettings{build} }

func (w *WithSettings) newSettings() Settings {
	if w.build == nil {
		return Settings{}
	}
	return w.build()
}

// SettingsOf returns the settings of an *inventory.Inventory that is not nil.
func SettingsOf(inventory interface{ newSettings() Settings }) Settings {
	return inventory.newSettings()
}

// WithGuide is embedded in scan.Options.
type WithGuide struct{ guide Guide }

func (w *WithGuide) getGuide() *Guide { return &w.guide }

// GuideOf returns the guide within a *scan.Options.
func GuideOf(options interface{ getGuide() *Guide }) *Guide { return options.getGuide() }
