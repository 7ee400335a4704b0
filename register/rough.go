package register

import "math"

func abs32(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func sqrt32(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// above and below are max and min without their care for NaN, which costs more than the comparison.
func above(v, least float32) float32 {
	if v > least {
		return v
	}
	return least
}

func below(v, most float32) float32 {
	if v < most {
		return v
	}
	return most
}

// roughLog returns the natural logarithm of a positive v to within 0.03, from its exponent and fraction bits.
func roughLog(v float32) float32 {
	return float32(int32(math.Float32bits(v))-roughOne) * (math.Ln2 / (1 << 23))
}

// roughExp undoes [roughLog].
func roughExp(log float32) float32 {
	return math.Float32frombits(uint32(int32(log*((1<<23)/math.Ln2)) + roughOne))
}

const roughOne = 0x3f800000 // the bits of 1

func total(values []float32) (sum float32) {
	var lanes [4]float32
	for ; len(values) >= 4; values = values[4:] {
		lanes[0], lanes[1], lanes[2], lanes[3] = lanes[0]+values[0], lanes[1]+values[1], lanes[2]+values[2], lanes[3]+values[3]
	}
	for _, v := range values {
		sum += v
	}
	return sum + lanes[0] + lanes[1] + lanes[2] + lanes[3]
}
