package config

// TrackRecord configures when another autonomy level is recommended.
type TrackRecord struct {
	Window            int     `mapstructure:"window" doc:"How many of the latest landings count; 20 by default."`
	MaxCorrectionRate float64 `mapstructure:"max_correction_rate" doc:"The highest acceptable share of corrected changes, from 0 to 1; 0.2 by default."`
	MaxDefects        int     `mapstructure:"max_defects" doc:"How many changes in the window may have a defect; 0 by default."`
}

func defaultTrackRecord() TrackRecord { return TrackRecord{Window: 20, MaxCorrectionRate: 0.2} }
