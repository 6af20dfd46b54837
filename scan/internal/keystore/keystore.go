// Package keystore opens the login files that are encrypted with a key which
// their user can work out, and which so hide nothing from an agent.
package keystore

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"
	"sync"

	"golang.org/x/crypto/scrypt"
)

// OpenMySQL returns the option file inside a .mylogin.cnf: four unused bytes, a
// key of twenty, and then each line with its length, in AES-128-ECB.
func OpenMySQL(data []byte) (options []byte, ok bool) {
	const keyStart, keyEnd = 4, 24
	if len(data) < keyEnd {
		return nil, false
	}
	key := make([]byte, aes.BlockSize)
	for i, b := range data[keyStart:keyEnd] {
		key[i%len(key)] ^= b
	}
	block, _ := aes.NewCipher(key) // fails only for a key of another size
	for data = data[keyEnd:]; len(data) >= 4; {
		size := int(binary.LittleEndian.Uint32(data))
		if data = data[4:]; size <= 0 || size > len(data) || size%aes.BlockSize != 0 {
			return nil, false
		}
		line := make([]byte, size)
		for at := 0; at < size; at += aes.BlockSize {
			block.Decrypt(line[at:], data[at:])
		}
		padding := int(line[size-1])
		if padding == 0 || padding > aes.BlockSize || !bytes.HasSuffix(line, bytes.Repeat(line[size-1:], padding)) {
			return nil, false
		}
		options, data = append(options, line[:size-padding]...), data[size:]
	}
	return options, len(data) == 0
}

// OpenGemini returns the JSON inside Gemini CLI's file keychain, which is
// "nonce:tag:ciphertext" in hex, under a key made from the host and user names.
func OpenGemini(data []byte, host, user string) (document []byte, ok bool) {
	parts := strings.Split(strings.TrimSpace(string(data)), ":")
	if len(parts) != 3 {
		return nil, false
	}
	nonce, nonceErr := hex.DecodeString(parts[0])
	sealed, sealedErr := hex.DecodeString(parts[2] + parts[1])
	if errors.Join(nonceErr, sealedErr) != nil {
		return nil, false
	}
	block, _ := aes.NewCipher(geminiKey(host, user))
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return nil, false
	}
	document, err = gcm.Open(nil, nonce, sealed, nil)
	return document, err == nil
}

// geminiKeys is by salt, so that a thousand keychains of one account cost one derivation.
var geminiKeys sync.Map

func geminiKey(host, user string) []byte {
	salt := host + "-" + user + "-gemini-cli"
	derive, _ := geminiKeys.LoadOrStore(salt, sync.OnceValue(func() []byte {
		const cost, blockSize, threads, keySize = 1 << 14, 8, 1, 32 // Node's defaults
		key, _ := scrypt.Key([]byte("gemini-cli-oauth"), []byte(salt), cost, blockSize, threads, keySize)
		return key
	}))
	return derive.(func() []byte)()
}
